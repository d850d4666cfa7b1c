//! The structs that kernels draw: `Hyperparameters`, and each plate's member and observation.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, Items, field, number, numbers, optional, public_struct};
use crate::model::{Kernel, PlateId, Role, Side, VariableId};

/// A field's name, and its declaration.
pub(super) type Field = (Ident, TokenStream);

impl Emitter<'_> {
    pub(super) fn record_name(&self, side: Side, nest: &[PlateId]) -> Ident {
        format_ident!("{}", side.record_name(self.model, nest))
    }

    pub(super) fn record(&self, kernel: &Kernel) -> Items {
        let &Kernel { side, nest, ref statements, ref carried, .. } = kernel;
        let (runtime, name) = (self.runtime, self.record_name(side, nest));
        let plates = self.model.describe(nest);
        let doc = match (side, nest) {
            (Side::Prior, []) => "The parameters that all groups share.".to_owned(),
            (Side::Prior, _) => format!("The parameters of one member of {plates}."),
            (Side::Field, _) => {
                format!("The values of the Gaussian fields at one member of {plates}.")
            }
            (Side::Likelihood, []) => "The observations outside every plate.".to_owned(),
            (Side::Likelihood, _) => format!("The observations of one member of {plates}."),
        };
        let is_drawn = |&variable: &VariableId| self.model.variables[variable].law().is_some();
        let variables: Vec<_> =
            carried.iter().chain(statements).copied().filter(is_drawn).collect();
        let fields = variables.iter().map(|&variable| self.record_field(variable)).collect();
        let mut items = packed_struct(&doc, quote!(Copy,), &name, fields);
        let markers = nest.iter().map(|&plate| self.marker(plate));
        let (shape, entries) = (numbers(nest), variables.iter().map(|&id| self.entry(id)));
        items.hidden.extend(quote! {
            impl __typed::Record for #name {
                type Draw = Draw;
                type Key = (#(#runtime::Member<#markers>),*);
                const PART: __typed::Part = __typed::Part { shape: #shape, entries: &[#(#entries),*] };
            }
        });
        items
    }

    fn entry(&self, id: VariableId) -> TokenStream {
        let column = match self.model.variables[id].role {
            Role::Observed(column, _) => Some(number(column)),
            _ => None,
        };
        let (axes, pieces) =
            (numbers(self.kernels.axes_of(id)), numbers(&self.lowered.graph.pieces(id)));
        let column = optional(column);
        quote!(__typed::Entry { axes: #axes, column: #column, pieces: #pieces })
    }

    fn record_field(&self, id: VariableId) -> Field {
        let (variable, axes) = (&self.model.variables[id], self.kernels.axes_of(id));
        let (what, element) = match variable.role {
            Role::Observed(column, _) => ("An observation", self.number_type(column)),
            _ => ("A parameter", quote!(f64)),
        };
        let (name, kind) = (variable.name.field(), self.arrays(element, axes));
        (name.clone(), field(&variable.docs, &self.describe(what, axes), &name, &kind))
    }
}

/// A public struct that the runtime can turn into numbers and back.
pub(super) fn packed_struct(
    doc: &str,
    copy: TokenStream,
    name: &Ident,
    fields: Vec<Field>,
) -> Items {
    let (names, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    Items {
        public: public_struct(doc, quote!(Clone, #copy Debug, PartialEq), name, &fields),
        hidden: quote! {
            impl __typed::Packed for #name {
                fn take(numbers: &mut ::core::slice::Iter<'_, f64>) -> Self {
                    Self { #(#names: __typed::Packed::take(numbers)),* }
                }

                fn put(&self, numbers: &mut ::std::vec::Vec<f64>) {
                    #(__typed::Packed::put(&self.#names, numbers);)*
                }
            }
        },
    }
}
