//! The bodies of a kernel's `sample` and `log_density`: straight-line code on typed fields.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Emitter;
use super::expression::value;
use super::kernel_value::{counter, length};
use super::law::arity;
use super::record::Field;
use crate::lower::Case;
use crate::model::{Field as Ties, Joint, Kernel, Law, PlateId, Role, Side, VariableId};

pub(super) struct KernelCode<'a> {
    pub emitter: &'a Emitter<'a>,
    pub kernel: &'a Kernel<'a>,
    /// One for each of the kernel's covariates.
    pub fields: &'a [Field],
}

#[derive(Clone, Copy)]
enum Task {
    Sample,
    LogDensity,
}

impl KernelCode<'_> {
    pub fn sample(&self) -> TokenStream {
        let (variables, statements) = (&self.emitter.model.variables, &self.kernel.statements);
        if statements.iter().any(|&id| matches!(variables[id].role, Role::Factor(_))) {
            return quote!(__Result::Err(__typed::factor_is_improper()));
        }
        let lengths = self.lengths().map(|(name, agreed)| quote!(let #name = #agreed?;));
        let blank = match self.field_length() {
            Some(length) => quote!(::std::vec![__typed::Packed::unpack(&[]); #length]),
            None => quote!(__typed::Packed::unpack(&[])),
        };
        let carried = self.carried().map(|(own, given)| quote!(#own = #given;));
        let statements = statements.iter().map(|&id| self.statement(id, Task::Sample));
        quote! {
            #(#lengths)*
            let mut target: Self::Target = #blank;
            #(#carried)*
            #(#statements)*
            __Result::Ok(target)
        }
    }

    pub fn log_density(&self) -> TokenStream {
        let impossible = quote!({ return f64::NEG_INFINITY });
        let lengths = self
            .lengths()
            .map(|(name, agreed)| quote!(let __Result::Ok(#name) = #agreed else #impossible;));
        let equal =
            self.carried().chain(self.field_length().map(|length| (quote!(target.len()), length)));
        let equal = equal.map(|(own, given)| quote!(if #own != #given #impossible));
        let statements =
            self.kernel.statements.iter().map(|&id| self.statement(id, Task::LogDensity));
        quote! {
            #(#lengths)*
            #(#equal)*
            let mut total = 0.0;
            #(#statements)*
            __typed::total(total)
        }
    }

    /// For each plate that `Vec`s run along, a name for their length, and code that they agree on it.
    fn lengths(&self) -> impl Iterator<Item = (proc_macro2::Ident, TokenStream)> {
        let sources = self.kernel.sources.iter().enumerate();
        let sources = sources.map(|(position, group)| (group.reach.list, self.source(position)));
        let covariates = self.kernel.covariates.iter().zip(self.fields);
        let covariates = covariates.map(|((_, reach), (name, _))| (reach.list, quote!(self.#name)));
        let mut lists: BTreeMap<PlateId, Vec<TokenStream>> = BTreeMap::new();
        for (plate, list) in sources.chain(covariates) {
            plate.into_iter().for_each(|plate| lists.entry(plate).or_default().push(list.clone()));
        }
        lists.into_iter().map(|(plate, lists)| {
            let name = &self.emitter.model.plates[plate].name;
            (length(plate), quote!(__typed::one_length(#name, &[#(#lists.len()),*])))
        })
    }

    /// Each field that a prior passes on, in its target and in its source.
    fn carried(&self) -> impl Iterator<Item = (TokenStream, TokenStream)> {
        self.kernel.carried.iter().map(|&id| {
            let name = self.emitter.model.variables[id].name.field();
            let own = self.source(self.kernel.sources.len() - 1);
            (quote!(target.#name), quote!(#own.#name))
        })
    }

    /// How many members a kernel of fields draws.
    fn field_length(&self) -> Option<TokenStream> {
        let &plate = self.kernel.nest.last().filter(|_| self.kernel.side == Side::Field)?;
        let size =
            self.place(self.kernel.nest, self.emitter.kernels.read_length(self.kernel, plate));
        Some(quote!((#size as usize)))
    }

    /// A statement, inside a loop along each of its vector axes that it is independent along.
    fn statement(&self, id: VariableId, task: Task) -> TokenStream {
        let (variable, axes) =
            (&self.emitter.model.variables[id], self.emitter.kernels.axes_of(id));
        let joined = match variable.joint() {
            Some(Joint::Lkj) => 2,
            joint => usize::from(joint.is_some()),
        };
        let depths =
            variable.shape.len() - axes.len()..variable.shape.len() - joined.min(axes.len());
        let (name, counters) = (variable.name.field(), depths.clone().map(counter));
        let place = quote!(target.#name #([#counters])*);
        let cases = match task {
            Task::Sample => &self.emitter.lowered.cases[id].drawn,
            Task::LogDensity => &self.emitter.lowered.cases[id].recorded,
        };
        let body = match variable.role {
            Role::Factor(term) => {
                let (values, term) =
                    (self.values(&variable.shape, vec![term.node]), value(term.node));
                quote!({ #values total += #term; })
            }
            _ => cases.iter().map(|case| self.case(id, case, &place, task)).collect(),
        };
        depths.rev().fold(body, |body, depth| {
            let (counter, length) = (counter(depth), self.emitter.length(variable.shape[depth]));
            quote!(for #counter in 0..#length { #body })
        })
    }

    fn case(
        &self,
        id: VariableId,
        Case { when, law }: &Case,
        place: &TokenStream,
        task: Task,
    ) -> TokenStream {
        let shape = &self.emitter.model.variables[id].shape;
        let code = match law.joint() {
            Some(joint) => self.joint(id, law, joint, place, task),
            None => {
                let (values, arguments) =
                    (self.values(shape, law.nodes()), law.nodes().into_iter().map(value));
                let (law, arity) = (self.emitter.distribution(law), arity(law));
                let arguments = quote!([#(#arguments),*]);
                match task {
                    Task::Sample => {
                        quote!(#values #place = __typed::draw_as::<#law, #arity, _>(#arguments, rng)?;)
                    }
                    Task::LogDensity => {
                        quote!(#values total += __typed::log_density_at::<#law, #arity, _>(#place, #arguments);)
                    }
                }
            }
        };
        let Some(when) = *when else { return quote!({ #code }) };
        let (values, when) = (self.values(shape, vec![when]), value(when));
        quote!({ #values if #when != 0.0 { #code } })
    }

    fn joint(
        &self,
        id: VariableId,
        law: &Law,
        joint: Joint,
        place: &TokenStream,
        task: Task,
    ) -> TokenStream {
        let (emitter, shape) = (self.emitter, &self.emitter.model.variables[id].shape);
        let argument = |(position, node): (usize, usize)| {
            let (values, value) = (self.values(shape, vec![node]), value(node));
            if !joint.varies(position) {
                return quote!({ #values #value });
            }
            let counter = counter(shape.len() - 1);
            quote!(&::core::array::from_fn(|#counter: usize| { #values #value }))
        };
        let mut arguments: Vec<_> = law.nodes().into_iter().enumerate().map(argument).collect();
        if let Some(matrix) = joint.correlation() {
            let read = emitter.kernels.read_variable(self.kernel, shape, matrix, &[]);
            let matrix = self.place(shape, read);
            arguments.push(quote!(&#matrix));
        }
        let (kind, arguments) = match joint {
            Joint::Field(ties) => return self.field(id, ties, &arguments, place, task),
            Joint::Ordered => {
                let (element, arity) = (emitter.distribution(&law.parts[0]), arity(law));
                (quote!(Ordered::<#element, #arity>), quote!([#(#arguments),*]))
            }
            _ => {
                let name = format_ident!("{}", joint.name());
                (quote!(#name), quote!(#(#arguments),*))
            }
        };
        match task {
            Task::Sample => quote!(#place = __laws::#kind::sample(#arguments, rng)?;),
            Task::LogDensity => quote!(total += __laws::#kind::log_density(&#place, #arguments);),
        }
    }

    fn field(
        &self,
        id: VariableId,
        ties: Ties,
        arguments: &[TokenStream],
        place: &TokenStream,
        task: Task,
    ) -> TokenStream {
        let variable = &self.emitter.model.variables[id];
        let (name, [rho @ .., sd]) = (variable.name.field(), arguments) else {
            unreachable!("a field has an sd")
        };
        let ties = match ties {
            Ties::SumToZero => quote!(SumToZero),
            Ties::RandomWalk => quote!(RandomWalk),
            Ties::Ar1 => quote!(Ar1(#(#rho)*)),
            Ties::Icar { edges } => {
                let read = |column| self.emitter.kernels.read_edges(self.kernel, column);
                let ends = edges.map(|column| self.place(&variable.shape, read(column)));
                quote!(icar(#(&#ends),*))
            }
        };
        let field = quote!(let (ties, sd) = (__typed::Ties::#ties, #sd););
        match (task, self.kernel.side == Side::Field) {
            (Task::Sample, true) => {
                quote!(#field ties.fill(target.iter_mut().map(|each| &mut each.#name), sd, rng)?;)
            }
            (Task::Sample, false) => quote!(#field ties.fill(#place.iter_mut(), sd, rng)?;),
            (Task::LogDensity, true) => {
                quote!(#field total += ties.log_density(target.iter().map(|each| each.#name), sd);)
            }
            (Task::LogDensity, false) => quote!(#field total += ties.log_density(#place, sd);),
        }
    }
}
