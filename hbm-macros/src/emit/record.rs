//! The structs that kernels draw: `Hyperparameters`, and each plate's member and observation.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, Items, field, number, numbers, public_struct};
use crate::model::{Kernel, PlateId, Role, Side, VariableId};

/// A field's name, and its declaration.
pub(super) type Field = (Ident, TokenStream);

impl Emitter<'_> {
    pub(super) fn record_name(&self, side: Side, nest: &[PlateId]) -> Ident {
        format_ident!("{}", side.record_name(self.model, nest))
    }

    pub(super) fn record(&self, &Kernel { side, nest, ref statements, .. }: &Kernel) -> Items {
        let (runtime, name) = (self.runtime, self.record_name(side, nest));
        let plates = self.model.describe(nest);
        let doc = match (side, nest) {
            (Side::Prior, []) => "The parameters that all groups share.".to_owned(),
            (Side::Prior, _) => format!("The parameters of one member of {plates}."),
            (Side::Likelihood, []) => "The observations outside every plate.".to_owned(),
            (Side::Likelihood, _) => format!("The observations of one member of {plates}."),
        };
        let is_drawn = |&variable: &VariableId| self.model.variables[variable].law().is_some();
        let variables: Vec<_> = statements.iter().copied().filter(is_drawn).collect();
        let fields = variables.iter().map(|&variable| self.record_field(variable)).collect();
        let mut items = packed_struct(&doc, &name, fields);
        let markers = nest.iter().map(|&plate| self.marker(plate));
        let (shape, variables) = (numbers(nest), numbers(&variables));
        items.hidden.extend(quote! {
            impl __typed::Record for #name {
                type Draw = Draw;
                type Key = (#(#runtime::Member<#markers>),*);
                const PART: __typed::Part = __typed::Part { shape: #shape, variables: #variables };
            }
        });
        items
    }

    fn record_field(&self, id: VariableId) -> Field {
        let variable = &self.model.variables[id];
        let (what, kind) = match variable.role {
            Role::Observed(column, _) => ("An observation", self.element_type(column)),
            _ => {
                let lengths = self.kernels.lengths(id).into_iter().map(number);
                (
                    "A parameter",
                    lengths.fold(quote!(f64), |inner, length| quote!([#inner; #length])),
                )
            }
        };
        let doc = self.describe(what, &variable.shape[self.kernels.nest(id).len()..]);
        let name = variable.name.field();
        (name.clone(), field(&variable.docs, &doc, &name, &kind))
    }
}

/// A public struct that the runtime can turn into numbers and back.
pub(super) fn packed_struct(doc: &str, name: &Ident, fields: Vec<Field>) -> Items {
    let (names, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    Items {
        public: public_struct(doc, quote!(Clone, Copy, Debug, PartialEq), name, &fields),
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
