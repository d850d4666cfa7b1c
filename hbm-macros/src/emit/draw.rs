//! `Draw`, and the marker types of the plates that index its fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Emitter, Items, field, number, public_struct};
use crate::model::{PlateId, Role, Variable};

impl Emitter<'_> {
    pub(super) fn draw(&self) -> Items {
        let markers = (0..self.model.plates.len()).map(|plate| self.plate_marker(plate));
        std::iter::once(self.draw_type()).chain(markers).collect()
    }

    fn draw_type(&self) -> Items {
        let runtime = self.runtime;
        let drawn = self.model.variables.iter().enumerate();
        let drawn = drawn.filter(|(_, v)| matches!(v.role, Role::Latent(_) | Role::Derived));
        let fields: Vec<_> = drawn.clone().map(|(_, variable)| self.draw_field(variable)).collect();
        let (ids, names): (Vec<_>, Vec<_>) =
            drawn.map(|(id, variable)| (number(id), variable.name.field())).unzip();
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

    fn draw_field(&self, variable: &Variable) -> TokenStream {
        let runtime = self.runtime;
        let mut markers = variable.shape.iter().rev().map(|&plate| self.marker(plate));
        let innermost =
            markers.next().map_or(quote!(f64), |plate| quote!(#runtime::Values<#plate>));
        let kind = markers.fold(innermost, |inner, plate| quote!(#runtime::Nested<#plate, #inner>));
        let what = if variable.is_latent() { "A parameter" } else { "A derived quantity" };
        field(&variable.docs, &self.describe(what, &variable.shape), &variable.name.field(), &kind)
    }

    fn plate_marker(&self, plate: PlateId) -> Items {
        let (marker, id) = (self.marker(plate), number(plate));
        let doc = format!("Stands for the plate {} in types.", self.model.describe(&[plate]));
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
}
