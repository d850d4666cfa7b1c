//! `Data`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Emitter, Items, field, number, public_struct};
use crate::model::{ColumnId, ColumnKind};

impl Emitter<'_> {
    pub(super) fn data(&self) -> Items {
        let (runtime, columns) = (self.runtime, &self.model.columns);
        let fields: Vec<_> = (0..columns.len()).map(|column| self.data_field(column)).collect();
        let names: Vec<_> = columns.iter().map(|column| column.name.field()).collect();
        let public = public_struct(
            "The model's observations, covariates and factors.",
            quote!(Clone, Debug, PartialEq),
            &format_ident!("Data"),
            &fields,
        );
        let read_csv = self.read_csv();
        let hidden = quote! {
            impl Data {
                /// Reads tables and files, which are joined by their labels.
                pub fn read(inputs: &[#runtime::Input]) -> __Result<Self, #runtime::Error> {
                    __typed::read(&__GRAPH, inputs, &[]).map(Self::from_table)
                }

                #read_csv

                #[doc(hidden)]
                pub fn graph() -> &'static __graph::Graph {
                    &__GRAPH
                }

                #[doc(hidden)]
                pub fn into_table(self) -> __typed::Table {
                    let columns = ::std::vec![#(__typed::Field::into_column(self.#names)),*];
                    __typed::Table { columns }
                }

                #[doc(hidden)]
                pub fn from_table(table: __typed::Table) -> Self {
                    let mut columns = __typed::Columns::new(table);
                    Self { #(#names: columns.take()),* }
                }
            }
        };
        Items { public, hidden }
    }

    /// The short way to call `read`.
    pub(super) fn read_csv(&self) -> TokenStream {
        let runtime = self.runtime;
        quote! {
            /// Reads one long table, whose header names each field and each labelled plate.
            pub fn read_csv(
                path: impl ::core::convert::AsRef<::std::path::Path>,
            ) -> __Result<Self, #runtime::Error> {
                Self::read(&[#runtime::Input::csv(&path)])
            }
        }
    }

    /// The type of a field on a column's plates.
    pub(super) fn field_type(&self, id: ColumnId, element: TokenStream) -> TokenStream {
        let (runtime, shape) = (self.runtime, &self.model.columns[id].shape);
        match self.model.labelled_depth(shape) {
            0 => shape.iter().fold(element, |inner, _| quote!(::std::vec::Vec<#inner>)),
            keys => {
                let keys = number(keys);
                quote!(#runtime::ByLabel<#element, #keys>)
            }
        }
    }

    pub(super) fn data_field(&self, id: ColumnId) -> TokenStream {
        let (column, kind) = (&self.model.columns[id], self.field_type(id, self.element_type(id)));
        let what = match column.kind {
            ColumnKind::Observed(_) => "An observation".to_owned(),
            ColumnKind::Factor(plate) => format!("A member of {}", self.model.describe(&[plate])),
            ColumnKind::Real | ColumnKind::Count => "A known value".to_owned(),
        };
        field(&column.docs, &self.describe(&what, &column.shape), &column.name.field(), &kind)
    }
}
