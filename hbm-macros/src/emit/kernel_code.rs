//! The bodies of a kernel's `sample` and `log_density`: straight-line code on typed fields.

use proc_macro2::TokenStream;
use quote::quote;

use super::expression::{apply, value};
use super::record::Field;
use super::{Emitter, constant, number};
use crate::model::{Family, Index, Kernel, Node, NodeId, PlateKind, Read, Role, VariableId};

pub(super) struct KernelCode<'a> {
    pub emitter: &'a Emitter<'a>,
    pub kernel: &'a Kernel<'a>,
    /// One for each of the kernel's covariates.
    pub fields: &'a [Field],
}

/// How a statement calls its distribution.
struct Call {
    /// The field of `target` that it defines.
    place: TokenStream,
    sample: TokenStream,
    log_density: TokenStream,
}

impl KernelCode<'_> {
    pub fn sample(&self) -> TokenStream {
        let (variables, statements) = (&self.emitter.model.variables, &self.kernel.statements);
        if statements.iter().any(|&id| matches!(variables[id].role, Role::Factor)) {
            return quote!(__Result::Err(__typed::factor_is_improper()));
        }
        let draw = |Call { place, sample, .. }| quote!(#place = #sample?;);
        let statements = statements.iter().map(|&id| self.statement(id, draw));
        quote! {
            let mut target: Self::Target = __typed::Packed::unpack(&[]);
            #(#statements)*
            __Result::Ok(target)
        }
    }

    pub fn log_density(&self) -> TokenStream {
        let add = |Call { log_density, .. }| quote!(total += #log_density;);
        let statements = self.kernel.statements.iter().map(|&id| self.statement(id, add));
        quote! {
            let mut total = 0.0;
            #(#statements)*
            __typed::total(total)
        }
    }

    /// Computes a statement's arguments, for each `k` along its axis, and does `act` with them.
    fn statement(&self, id: VariableId, act: impl Fn(Call) -> TokenStream) -> TokenStream {
        let (model, kernels) = (self.emitter.model, &self.emitter.kernels);
        let variable = &model.variables[id];
        let values = model.dag.walk(variable.roots()).into_iter().map(|node| self.assignment(node));
        let values = quote!(#(#values)*);
        let arguments: Vec<_> = variable.roots().map(value).collect();
        let length = kernels.lengths(id).first().copied().map(number);
        let name = variable.name.field();
        let whole = quote!(target.#name);
        let call = match variable.family() {
            Some(Family::Lkj) => {
                let action = act(joint(quote!(Lkj), whole, quote!(#(#arguments)*)));
                return quote!({ #values #action });
            }
            Some(&Family::MvNormal { correlation }) => {
                let correlation = self.field(kernels.read_variable(self.kernel, correlation, &[]));
                let action = act(joint(quote!(MvNormal), whole, quote!(&mean, &sd, &#correlation)));
                return quote!({
                    let (mut mean, mut sd) = ([0.0; #length], [0.0; #length]);
                    for k in 0..#length {
                        #values
                        (mean[k], sd[k]) = (#(#arguments),*);
                    }
                    #action
                });
            }
            Some(Family::Builtin(_) | Family::Own(_)) => {
                let place = if length.is_some() { quote!(#whole[k]) } else { whole };
                self.univariate(id, place, quote!([#(#arguments),*]))
            }
            None => Call { place: whole, sample: quote!(), log_density: quote!(#(#arguments)*) },
        };
        let (action, length) = (act(call), length.into_iter());
        quote!(#(for k in 0..#length)* { #values #action })
    }

    fn univariate(&self, id: VariableId, place: TokenStream, arguments: TokenStream) -> Call {
        let variable = &self.emitter.model.variables[id];
        let (law, arity) = (self.emitter.distribution(variable), number(variable.arguments.len()));
        Call {
            sample: quote!(__typed::draw_as::<#law, #arity, _>(#arguments, rng)),
            log_density: quote!(__typed::log_density_at::<#law, #arity, _>(#place, #arguments)),
            place,
        }
    }

    fn assignment(&self, id: NodeId) -> TokenStream {
        let model = self.emitter.model;
        let node = &model.dag[id];
        let code = match (self.emitter.kernels.read(self.kernel, id), node) {
            (Read::Computed, Node::Apply(operation, operands)) => apply(operation, operands),
            (Read::Computed, Node::Number(plate, along)) => {
                let PlateKind::Fixed { first, .. } = model.plates[*plate].kind else {
                    unreachable!("a vector axis is a fixed plate")
                };
                let position = position(&along[0]);
                quote!((#position + #first) as f64)
            }
            (Read::Computed, _) => constant(node),
            (Read::Covariate, _) => {
                let covariates = self.kernel.covariates.iter().zip(self.fields);
                let name = covariates.filter(|&(&node, _)| node == id).map(|(_, field)| &field.0);
                quote!(self.#(#name)* as f64)
            }
            (read, Node::Latent(..)) => self.field(read),
            (read, _) => {
                let observation = self.field(read);
                quote!(#observation as f64)
            }
        };
        let value = value(id);
        quote!(let #value = #code;)
    }

    /// A variable, in `target` or in `source`.
    fn field(&self, read: Read) -> TokenStream {
        let sources = &self.kernel.sources;
        let (record, variable, along) = match read {
            Read::Target(variable, along) => (quote!(target), variable, along),
            Read::Source(variable, along, source) => {
                let position = sources.iter().position(|known| *known == source);
                let position = position.filter(|_| sources.len() > 1).map(number).into_iter();
                (quote!(source #(.#position)*), variable, along)
            }
            Read::Covariate | Read::Computed => unreachable!("the node is not a variable"),
        };
        let name = self.emitter.model.variables[variable].name.field();
        let along = along.iter().map(position);
        quote!(#record.#name #([#along])*)
    }
}

fn joint(law: TokenStream, place: TokenStream, arguments: TokenStream) -> Call {
    Call {
        sample: quote!(__laws::#law::sample(#arguments, rng)),
        log_density: quote!(__laws::#law::log_density(&#place, #arguments)),
        place,
    }
}

/// A position along a vector axis.
fn position(index: &Index) -> TokenStream {
    match *index {
        Index::At(position) => quote!(#position),
        _ => quote!(k),
    }
}
