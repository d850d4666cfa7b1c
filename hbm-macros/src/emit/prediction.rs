//! `NewData` and `Responses`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Emitter, Items, field, public_struct};
use crate::lower::cases::uncensored;
use crate::model::{ColumnId, ColumnKind, Node, PlateKind, Role, Variable};

/// How much of a field of `Data` is in `NewData`, as the runtime names it.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Values,
    Rows,
    Nothing,
}

impl Emitter<'_> {
    /// The observations that no other statement reads.
    pub(super) fn responses(&self) -> Vec<ColumnId> {
        let (model, read) = (self.model, self.columns_read(|_| true));
        let is_response = |column: &ColumnId| {
            matches!(model.columns[*column].kind, ColumnKind::Observed(_)) && !read.contains(column)
        };
        (0..model.columns.len()).filter(is_response).collect()
    }

    /// The columns of numbers that some statements read, other than in censoring.
    fn columns_read(&self, counts: impl Fn(&Variable) -> bool) -> BTreeSet<ColumnId> {
        let model = self.model;
        let roots = |variable: &Variable| {
            variable.law().map_or(variable.roots(), |law| uncensored(law).nodes())
        };
        let nodes =
            model.dag.walk(model.variables.iter().filter(|own| counts(own)).flat_map(roots));
        let column = |node| match model.dag[node] {
            Node::Column(column, _) => Some(column),
            Node::Latent(variable, _) => match model.variables[variable].role {
                Role::Observed(column, _) => Some(column),
                _ => None,
            },
            _ => None,
        };
        nodes.into_iter().filter_map(column).collect()
    }

    /// A prediction copies whatever is only on fixed plates from the fit, and draws no `factor`.
    fn needs(&self) -> Vec<Need> {
        let (model, responses) = (self.model, self.responses());
        let is_fixed = |&plate: &usize| matches!(model.plates[plate].kind, PlateKind::Fixed { .. });
        let is_drawn = |own: &Variable| {
            own.is_observed()
                || !(own.shape.iter().all(is_fixed) || matches!(own.role, Role::Factor(_)))
        };
        let read = self.columns_read(is_drawn);
        let is_given = |column: ColumnId| match model.columns[column].kind {
            ColumnKind::Factor(plate) => model.edges_of(column, plate).is_none(),
            _ => read.contains(&column),
        };
        let need = |column: ColumnId| {
            let shape = &model.columns[column].shape;
            let shows_rows = |other: ColumnId| {
                model.columns[other].shape == *shape
                    && (is_given(other) || (other < column && responses.contains(&other)))
            };
            match () {
                _ if is_given(column) => Need::Values,
                _ if responses.contains(&column)
                    && !shape.iter().all(is_fixed)
                    && !(0..model.columns.len()).any(shows_rows) =>
                {
                    Need::Rows
                }
                _ => Need::Nothing,
            }
        };
        (0..model.columns.len()).map(need).collect()
    }

    pub(super) fn new_data(&self) -> Items {
        let (runtime, columns, needs) = (self.runtime, &self.model.columns, self.needs());
        let kept = || (0..columns.len()).filter(|&column| needs[column] != Need::Nothing);
        let fields: Vec<_> = kept()
            .map(|column| match needs[column] {
                Need::Rows => {
                    let (own, doc) = (
                        &columns[column],
                        "A `()` for each value to predict, as no covariate shows them.",
                    );
                    field(&[], doc, &own.name.field(), &self.field_type(column, quote!(())))
                }
                _ => self.data_field(column),
            })
            .collect();
        let public = public_struct(
            "A table to predict: the covariates and factors of `Data`.",
            quote!(Clone, Debug, PartialEq),
            &format_ident!("NewData"),
            &fields,
        );
        let names: Vec<_> = kept().map(|column| columns[column].name.field()).collect();
        let cells = columns.iter().zip(&needs).map(|(column, need)| {
            let name = column.name.field();
            match need {
                Need::Nothing => quote!(__typed::TableColumn::absent()),
                _ => quote!(__typed::Field::into_column(self.#name)),
            }
        });
        let needs = needs.iter().map(|need| match need {
            Need::Values => quote!(Values),
            Need::Rows => quote!(Rows),
            Need::Nothing => quote!(Nothing),
        });
        let read_csv = self.read_csv();
        let hidden = quote! {
            impl NewData {
                #read_csv

                /// Reads what `Data::read` does. The inputs need not have the responses.
                pub fn read(inputs: &[#runtime::Input]) -> __Result<Self, #runtime::Error> {
                    let table = __typed::read(&__GRAPH, inputs, &[#(__typed::Need::#needs),*])?;
                    let mut columns = __typed::Columns::new(table);
                    __Result::Ok(Self { #(#names: columns.take()),* })
                }

                #[doc(hidden)]
                pub fn into_table(self) -> __typed::Table {
                    __typed::Table { columns: ::std::vec![#(#cells),*] }
                }
            }
        };
        Items { public, hidden }
    }

    /// The struct, and the part of `Generative` that makes it.
    pub(super) fn responses_type(&self) -> (Items, TokenStream) {
        let (responses, columns) = (self.responses(), &self.model.columns);
        let of_response = |&column: &ColumnId| {
            let own = &columns[column];
            field(
                &own.docs,
                &self.describe("A response", &own.shape),
                &own.name.field(),
                &self.values_type(&own.shape),
            )
        };
        let fields: Vec<_> = responses.iter().map(of_response).collect();
        let doc = "One value for each row of each observation that no other statement reads. A category is its number.";
        let public = public_struct(
            doc,
            quote!(Clone, Debug, PartialEq),
            &format_ident!("Responses"),
            &fields,
        );
        let (names, ids) = (
            responses.iter().map(|&column| columns[column].name.field()),
            super::numbers(&responses),
        );
        let members = quote! {
            type Responses = Responses;
            const RESPONSES: &'static [usize] = #ids;

            fn responses(reader: &mut __typed::ResponseReader<'_>) -> Responses {
                Responses { #(#names: reader.take()),* }
            }
        };
        (Items { public, ..Items::default() }, members)
    }
}
