//! The kernel structs, and how they are wired to the graph.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::graph::indices;
use super::kernel_code::KernelCode;
use super::record::{Field, packed_struct};
use super::{Emitter, Items, field, numbers};
use crate::model::catalogue::Measure;
use crate::model::{Family, Index, Kernel, Law, Node, NodeId, Role, Side};

impl Emitter<'_> {
    pub(super) fn kernels(&self) -> Items {
        let all = &self.kernels.all;
        let stages =
            self.kernels.order().into_iter().map(|position| self.kernel_name(&all[position]));
        // Without it, `simulate` does not compile.
        let proper =
            (!self.has_improper_prior()).then(|| quote!(impl __typed::ProperPrior for Draw {}));
        let hidden = quote! {
            impl __typed::Generative for Draw {
                type Data = Data;
                const STAGES: &'static [__typed::Stage] = &[#(__typed::Stage::of::<#stages>()),*];

                fn data(table: __typed::Table) -> Data {
                    Data::from_table(table)
                }
            }

            #proper

            impl Model {
                /// The prior of the hyperparameters, with any data that it reads.
                pub fn hyperprior(&self) -> Hyperprior {
                    self.0.kernels::<Hyperprior>()[0]
                }
            }
        };
        let structs = all.iter().flat_map(|kernel| [self.record(kernel), self.kernel(kernel)]);
        structs.chain([Items { hidden, ..Items::default() }]).collect()
    }

    fn has_improper_prior(&self) -> bool {
        self.model.variables.iter().any(|variable| match &variable.role {
            Role::Latent(Law { family: Family::Builtin(builtin), .. }) => {
                builtin.measure == Measure::Improper
            }
            role => matches!(role, Role::Factor),
        })
    }

    fn kernel_name(&self, kernel: &Kernel) -> Ident {
        format_ident!("{}", kernel.side.kernel_name(self.model, kernel.nest))
    }

    fn kernel(&self, kernel: &Kernel) -> Items {
        let (runtime, name) = (self.runtime, self.kernel_name(kernel));
        let target = self.record_name(kernel.side, kernel.nest);
        let sources: Vec<_> =
            kernel.sources.iter().map(|(nest, _)| self.record_name(Side::Prior, nest)).collect();
        let picks = kernel.sources.iter().map(|(_, picks)| indices(picks));
        let fields = self.covariate_fields(kernel);
        let code = KernelCode { emitter: self, kernel, fields: &fields };
        let (sample, log_density) = (code.sample(), code.log_density());
        let covariates = numbers(&kernel.covariates);
        let mut items = packed_struct(&self.kernel_doc(kernel, &target, &sources), &name, fields);
        items.hidden.extend(quote! {
            impl #runtime::Kernel for #name {
                type Source = (#(#sources),*);
                type Target = #target;

                fn sample(
                    &self,
                    source: &Self::Source,
                    rng: &mut #runtime::Stream,
                ) -> __Result<#target, #runtime::Error> {
                    #sample
                }

                fn log_density(&self, source: &Self::Source, target: &#target) -> f64 {
                    #log_density
                }
            }

            impl __typed::ModelKernel for #name {
                type Draw = Draw;
                const WIRING: __typed::Wiring = __typed::Wiring {
                    target: <#target as __typed::Record>::PART,
                    sources: &[#((<#sources as __typed::Record>::PART, #picks)),*],
                    covariates: #covariates,
                };
            }
        });
        items
    }

    fn kernel_doc(&self, kernel: &Kernel, target: &Ident, sources: &[Ident]) -> String {
        let given = sources.iter().zip(&kernel.sources).map(|(source, (_, picks))| {
            match self.index_names(picks).join("` and `").as_str() {
                "" => format!("`{source}`"),
                picks => format!("the `{source}` that `{picks}` picks"),
            }
        });
        let given = given.collect::<Vec<_>>().join(", ");
        let given = if given.is_empty() { given } else { format!(", given {given}") };
        format!("The kernel that draws `{target}`{given}. Its fields are the data that it reads.")
    }

    /// Each is named after its column, and after its indices too if that name is not enough.
    fn covariate_fields(&self, kernel: &Kernel) -> Vec<Field> {
        let described: Vec<_> =
            kernel.covariates.iter().map(|&node| self.covariate(node)).collect();
        let mut fields: Vec<Field> = Vec::new();
        for (&node, (base, doc, kind)) in kernel.covariates.iter().zip(&described) {
            let mut name = base.clone();
            if described.iter().filter(|(other, ..)| other == base).count() > 1 {
                let picks = self.index_names(self.model.dag[node].indices());
                name.extend(picks.iter().map(|pick| format!("_{pick}")));
            }
            let ident = |name: &str| Ident::new_raw(name, Span::call_site());
            while fields.iter().any(|(taken, _)| *taken == ident(&name)) {
                name.push('_');
            }
            fields.push((ident(&name), field(&[], doc, &ident(&name), kind)));
        }
        fields
    }

    /// A covariate's name, documentation and type.
    fn covariate(&self, node: NodeId) -> (String, String, TokenStream) {
        match self.model.dag[node] {
            Node::Column(column, _) => {
                let name = &self.model.columns[column].name;
                (name.to_string(), format!("The value of `{name}`."), self.element_type(column))
            }
            Node::Size(plate, _) => {
                let name = &self.model.plates[plate].name;
                (name.clone(), format!("The size of `{name}`."), quote!(u64))
            }
            Node::Number(plate, _) => {
                let doc = format!("The member's number in {}.", self.model.describe(&[plate]));
                ("number".to_owned(), doc, quote!(u64))
            }
            _ => unreachable!("a covariate is a leaf that depends on data"),
        }
    }

    /// The factors and positions among `indices`. A loop's own index needs no mention.
    fn index_names(&self, indices: &[Index]) -> Vec<String> {
        let name = |index: &Index| match *index {
            Index::Loop(_) => None,
            Index::At(position) => Some(position.to_string()),
            Index::Factor(column, _) => Some(self.model.columns[column].name.to_string()),
        };
        indices.iter().filter_map(name).collect()
    }
}
