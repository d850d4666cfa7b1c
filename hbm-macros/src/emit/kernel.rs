//! The kernel structs, and how they are wired to the graph.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::kernel_code::KernelCode;
use super::node::indices;
use super::record::{Field, packed_struct};
use super::{Emitter, Items, field, number, numbers, optional};
use crate::model::{Datum, Group, Index, Kernel, Reach, Side};

impl Emitter<'_> {
    pub(super) fn kernels(&self) -> Items {
        let all = &self.kernels.all;
        let stages =
            self.kernels.order().into_iter().map(|position| self.kernel_name(&all[position]));
        // Without it, `simulate` does not compile.
        let proper = (!self.model.has_improper_prior())
            .then(|| quote!(impl __typed::ProperPrior for Draw {}));
        let (responses, of_responses) = self.responses_type();
        let hidden = quote! {
            impl __typed::Generative for Draw {
                type Data = Data;
                type NewData = NewData;
                const SOURCE: &'static str = __SOURCE;
                const DOCUMENTATION: __typed::Documentation = __DOCUMENTATION;
                const STAGES: &'static [__typed::Stage] = &[#(__typed::Stage::of::<#stages>()),*];

                fn data(table: __typed::Table) -> Data {
                    Data::from_table(table)
                }

                fn table(data: Data) -> __typed::Table {
                    data.into_table()
                }

                fn new_table(data: NewData) -> __typed::Table {
                    data.into_table()
                }

                fn graph() -> &'static __graph::Graph {
                    &__GRAPH
                }

                #of_responses
            }

            #proper

            impl Model {
                /// The prior of the hyperparameters, with any data that it reads.
                pub fn hyperprior(&self) -> Hyperprior {
                    self.0.kernels::<Hyperprior>()[0].clone()
                }
            }
        };
        let structs = all.iter().flat_map(|kernel| [self.record(kernel), self.kernel(kernel)]);
        structs.chain([responses, Items { hidden, ..Items::default() }]).collect()
    }

    fn kernel_name(&self, kernel: &Kernel) -> Ident {
        format_ident!("{}", kernel.side.kernel_name(self.model, kernel.nest))
    }

    fn kernel(&self, kernel: &Kernel) -> Items {
        let (runtime, name) = (self.runtime, self.kernel_name(kernel));
        let record = self.record_name(kernel.side, kernel.nest);
        let is_field = kernel.side == Side::Field;
        let target = if is_field { quote!(::std::vec::Vec<#record>) } else { quote!(#record) };
        let records: Vec<_> =
            kernel.sources.iter().map(|group| self.record_name(group.side, group.nest)).collect();
        let sources = kernel.sources.iter().zip(&records);
        let sources = sources.map(|(group, record)| self.reach_type(quote!(#record), &group.reach));
        let picks = kernel.sources.iter().map(|group| reach(&group.reach));
        let fields = self.covariate_fields(kernel);
        let code = KernelCode { emitter: self, kernel, fields: &fields };
        let (sample, log_density) = (code.sample(), code.log_density());
        let covariates = kernel.covariates.iter().map(covariate);
        let copy =
            kernel.covariates.iter().all(|(_, reach)| reach.list.is_none()).then(|| quote!(Copy,));
        let doc = self.kernel_doc(kernel, &record, &records);
        let mut items = packed_struct(&doc, quote!(#copy), &name, fields);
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
                    target: <#record as __typed::Record>::PART,
                    is_field: #is_field,
                    sources: &[#((<#records as __typed::Record>::PART, #picks)),*],
                    covariates: &[#(#covariates),*],
                };
            }
        });
        items
    }

    fn kernel_doc(&self, kernel: &Kernel, target: &Ident, sources: &[Ident]) -> String {
        let given = sources.iter().zip(&kernel.sources).map(|(source, Group { reach, .. })| {
            match self.index_names(&reach.indices).join("` and `").as_str() {
                _ if reach.list.is_some() => {
                    format!(
                        "a `{source}` for each member of {}",
                        self.model.describe(reach.list.as_slice())
                    )
                }
                "" => format!("`{source}`"),
                picks => format!("the `{source}` that `{picks}` picks"),
            }
        });
        let given = given.collect::<Vec<_>>().join(", ");
        let given = if given.is_empty() { given } else { format!(", given {given}") };
        let every = if kernel.side == Side::Field { "every member's " } else { "" };
        format!(
            "The kernel that draws {every}`{target}`{given}. Its fields are the data that it reads."
        )
    }

    fn reach_type(&self, element: TokenStream, reach: &Reach) -> TokenStream {
        let arrays = self.arrays(element, &reach.axes);
        if reach.list.is_some() { quote!(::std::vec::Vec<#arrays>) } else { arrays }
    }

    /// Each is named after its column, and after its indices too if that name is not enough.
    fn covariate_fields(&self, kernel: &Kernel) -> Vec<Field> {
        let described: Vec<_> =
            kernel.covariates.iter().map(|(datum, reach)| self.datum(*datum, reach)).collect();
        let mut fields: Vec<Field> = Vec::new();
        for ((_, reach), (base, what, element)) in kernel.covariates.iter().zip(&described) {
            let mut name = base.clone();
            if described.iter().filter(|(other, ..)| other == base).count() > 1 {
                name.extend(self.index_names(&reach.indices).iter().map(|pick| format!("_{pick}")));
            }
            let ident = |name: &str| Ident::new_raw(name, Span::call_site());
            while fields.iter().any(|(taken, _)| *taken == ident(&name)) {
                name.push('_');
            }
            let along: Vec<_> = reach.list.iter().chain(&reach.axes).copied().collect();
            let (doc, kind) =
                (self.describe(what, &along), self.reach_type(element.clone(), reach));
            fields.push((ident(&name), field(&[], &doc, &ident(&name), &kind)));
        }
        fields
    }

    /// A covariate's name, description and type.
    fn datum(&self, datum: Datum, reach: &Reach) -> (String, String, TokenStream) {
        let (model, runtime) = (self.model, self.runtime);
        match datum {
            Datum::Column(column) => {
                let name = &model.columns[column].name;
                (name.to_string(), format!("The value of `{name}`"), self.number_type(column))
            }
            Datum::Size(plate) => {
                let name = &model.plates[plate].name;
                let is_word = !name.starts_with(char::is_numeric);
                let field = if is_word { name.clone() } else { "size".to_owned() };
                (field, format!("The size of `{name}`"), quote!(u64))
            }
            Datum::Number(plate) => {
                let what = format!("The member's number in {}", model.describe(&[plate]));
                ("number".to_owned(), what, quote!(u64))
            }
            Datum::Member(plate) => {
                let name = match reach.indices[..] {
                    [Index::Factor(column, _)] => model.columns[column].name.to_string(),
                    _ => "member".to_owned(),
                };
                let (what, marker) =
                    (format!("A member of {}", model.describe(&[plate])), self.marker(plate));
                (name, what, quote!(#runtime::Member<#marker>))
            }
        }
    }

    /// The factors and positions among `indices`. A loop's own index needs no mention.
    fn index_names(&self, indices: &[Index]) -> Vec<String> {
        let name = |index: &Index| match *index {
            Index::Loop(_) | Index::Summed(_) => None,
            Index::At(position) => Some(position.to_string()),
            Index::Factor(column, _) => Some(self.model.columns[column].name.to_string()),
        };
        indices.iter().filter_map(name).collect()
    }
}

fn reach(Reach { list, axes, indices: picks }: &Reach) -> TokenStream {
    let (list, axes, picks) = (optional(list.map(number)), numbers(axes), indices(picks));
    quote!(__typed::Reach { list: #list, axes: #axes, indices: #picks })
}

fn covariate((datum, rows): &(Datum, Reach)) -> TokenStream {
    let (variant, id) = match *datum {
        Datum::Column(column) => (quote!(Column), column),
        Datum::Size(plate) => (quote!(Size), plate),
        Datum::Number(plate) => (quote!(Number), plate),
        Datum::Member(plate) => (quote!(Member), plate),
    };
    let (id, rows) = (number(id), reach(rows));
    quote!((__typed::Datum::#variant(#id), #rows))
}
