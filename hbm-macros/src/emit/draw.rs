//! `Draw`, and the marker types of the plates that index its fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Emitter, Items, field, number, numbers, public_struct};
use crate::model::{PlateId, Variable};

impl Emitter<'_> {
    pub(super) fn draw(&self) -> Items {
        let plates = self.model.plates.iter().enumerate().filter(|(_, plate)| !plate.hidden);
        let markers = plates.map(|(id, plate)| {
            plate_marker(id, &plate.marker(), &format!("the plate {}", self.model.describe(&[id])))
        });
        let gaps = self.model.variables.iter().enumerate().filter_map(|(id, variable)| {
            let what = format!("the rows where `{}` is missing", variable.name);
            Some(plate_marker(
                *self.lowered.graph.missing.get(&id)?,
                &variable.missing_marker(),
                &what,
            ))
        });
        std::iter::once(self.draw_type()).chain(markers).chain(gaps).collect()
    }

    fn draw_type(&self) -> Items {
        let runtime = self.runtime;
        let pieces = (0..self.model.variables.len()).map(|id| self.lowered.graph.pieces(id));
        let drawn: Vec<_> =
            pieces.zip(&self.model.variables).filter(|(ids, _)| !ids.is_empty()).collect();
        let fields: Vec<_> = drawn.iter().map(|(_, variable)| self.draw_field(variable)).collect();
        let (ids, names): (Vec<_>, Vec<_>) =
            drawn.iter().map(|(ids, variable)| (numbers(ids), variable.name.field())).unzip();
        let public = public_struct(
            "One value of every parameter and derived quantity.",
            quote!(Clone, Debug, PartialEq),
            &format_ident!("Draw"),
            &fields,
        );
        let hidden = quote! {
            impl __typed::Parameters for Draw {
                fn from_values(
                    dataset: &__typed::Dataset,
                    values: &::std::sync::Arc<::std::vec::Vec<f64>>,
                    offset: usize,
                ) -> Self {
                    Self { #(#names: __typed::read_field(dataset, #ids, values, offset)),* }
                }

                fn to_values(
                    &self,
                    dataset: &__typed::Dataset,
                ) -> __Result<::std::vec::Vec<f64>, #runtime::Error> {
                    __typed::write_fields(dataset, &[#((#ids, &self.#names)),*])
                }
            }
        };
        Items { public, hidden }
    }

    /// The type of one number for each row of `shape`.
    pub(super) fn values_type(&self, shape: &[PlateId]) -> TokenStream {
        let (runtime, mut markers) =
            (self.runtime, shape.iter().rev().map(|&plate| self.marker(plate)));
        let innermost =
            markers.next().map_or(quote!(f64), |plate| quote!(#runtime::Values<#plate>));
        markers.fold(innermost, |inner, plate| quote!(#runtime::Nested<#plate, #inner>))
    }

    fn draw_field(&self, variable: &Variable) -> TokenStream {
        let runtime = self.runtime;
        if variable.is_observed() {
            let (marker, doc) =
                (format_ident!("{}", variable.missing_marker()), "The missing values.");
            return field(
                &variable.docs,
                doc,
                &variable.name.field(),
                &quote!(#runtime::Values<#marker>),
            );
        }
        let kind = self.values_type(&variable.shape);
        let what = if variable.is_latent() { "A parameter" } else { "A derived quantity" };
        field(&variable.docs, &self.describe(what, &variable.shape), &variable.name.field(), &kind)
    }
}

fn plate_marker(plate: PlateId, marker: &str, what: &str) -> Items {
    let (marker, id) = (format_ident!("{marker}"), number(plate));
    let doc = format!("Stands for {what} in types.");
    Items {
        public: public_struct(&doc, quote!(Clone, Copy, Debug, PartialEq, Eq), &marker, &[]),
        hidden: quote! {
            impl __typed::Plate for #marker {
                type Draw = Draw;
                const ID: usize = #id;
            }
        },
    }
}
