//! The static `Graph`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::law::arity;
use super::node::formula;
use super::{Emitter, constant, number, numbers};
use crate::lower::{Computed, Formula, Kind, Source, Statement, Subset};
use crate::model::{ColumnId, Field, Joint, Law, Node, Plate, PlateId, PlateKind, Variable};

impl Emitter<'_> {
    pub(super) fn graph(&self) -> TokenStream {
        let (model, graph) = (self.model, &self.lowered.graph);
        let constants = model.constants.iter().enumerate().map(|(position, path)| {
            let name = constant(&Node::Constant(position));
            let value = quote_spanned!(path.span()=> #path as f64);
            quote!(const #name: f64 = #value;)
        });
        let plates =
            model.plates.iter().map(plate).chain(graph.subsets.iter().map(|s| self.subset(s)));
        let given = (0..model.columns.len()).map(|column| self.given(column));
        let columns = given.chain(graph.computed.iter().map(|column| self.computed(column)));
        let variables = graph.statements.iter().zip(&self.lowered.formulas);
        let variables = variables.map(|(statement, formulas)| self.variable(statement, formulas));
        let nodes = graph.dag.nodes().iter().map(|node| self.node(node));
        let has_data_line = model.has_data_line;
        quote! {
            #(#constants)*
            static __GRAPH: __graph::Graph = __graph::Graph {
                plates: &[#(#plates),*],
                columns: &[#(#columns),*],
                variables: &[#(#variables),*],
                nodes: &[#(#nodes),*],
                has_data_line: #has_data_line,
            };
        }
    }

    fn subset(&self, &Subset { variable, when }: &Subset) -> TokenStream {
        let Variable { name, shape, .. } = &self.model.variables[variable];
        let (of, when) = (numbers(shape), number(when));
        plate_with(&name.text, quote!(Subset { of: #of, when: #when }), &[])
    }

    fn given(&self, id: ColumnId) -> TokenStream {
        let given = &self.model.columns[id];
        let source = if given.optional { quote!(Optional) } else { quote!(Given) };
        column(&given.name.text, &given.shape, self.column_kind(id), source)
    }

    fn column_kind(&self, column: ColumnId) -> TokenStream {
        self.model.factor_plate(column).map_or_else(
            || {
                let element = self.number_type(column);
                quote!(__typed::column_kind::<#element>())
            },
            factor,
        )
    }

    fn computed(&self, &Computed { source, subset }: &Computed) -> TokenStream {
        let (model, rows) = (self.model, subset.as_slice());
        let whole = || {
            let subset = &self.lowered.graph.subsets[rows[0] - model.plates.len()];
            &model.variables[subset.variable]
        };
        match source {
            Source::Missing(id) => {
                let (of, id) = (&model.columns[id], number(id));
                column(
                    &of.name.text,
                    &of.shape,
                    quote!(__graph::ColumnKind::Count),
                    quote!(Missing(#id)),
                )
            }
            Source::Picked(id) => column(
                &model.columns[id].name.text,
                rows,
                self.column_kind(id),
                quote!(Picked(#id)),
            ),
            Source::Member(depth) => {
                let plate = whole().shape[depth];
                column(&model.plates[plate].name, rows, factor(plate), quote!(Member(#depth)))
            }
            Source::Rank => {
                column(&whole().name.text, &whole().shape, factor(rows[0]), quote!(Rank))
            }
        }
    }

    fn variable(&self, statement: &Statement, formulas: &[Formula]) -> TokenStream {
        let code: Vec<_> = formulas.iter().map(formula).collect();
        let role = match &statement.kind {
            Kind::Latent(law) => {
                let law = self.law(law, &code);
                quote!(Latent(#law))
            }
            Kind::Observed(column, law) if law.joint().is_some() => {
                let (column, law) = (number(*column), self.law(law, &code));
                quote!(ObservedVector(#column, #law))
            }
            Kind::Observed(column, law) => {
                let (column, scalar) = (number(*column), self.scalar(law, &code));
                quote!(Observed(#column, #scalar))
            }
            Kind::Predicted(law) => {
                let scalar = self.scalar(law, &code);
                quote!(Predicted(#scalar))
            }
            Kind::Derived(_) => quote!(Derived(#(#code)*)),
            Kind::Factor(_) => quote!(Factor(#(#code)*)),
        };
        let (name, shape) =
            (&self.model.variables[statement.variable].name.text, numbers(&statement.shape));
        quote!(__graph::Variable { name: #name, shape: #shape, role: __graph::Role::#role })
    }

    fn scalar(&self, law: &Law, code: &[TokenStream]) -> TokenStream {
        let (distribution, arity) = (self.distribution(law), arity(law));
        let family = quote!(__graph::Family::of::<#distribution, #arity>());
        quote!(__graph::Scalar { family: #family, arguments: &[#(#code),*] })
    }

    fn law(&self, law: &Law, code: &[TokenStream]) -> TokenStream {
        let correlation = law.joint().and_then(Joint::correlation);
        let correlation = correlation.map(|matrix| number(self.lowered.graph.pieces(matrix)[0]));
        let variant = match (law.joint(), code) {
            (Some(Joint::MvNormal { .. }), [mean, sd]) => {
                quote!(MvNormal { mean: #mean, sd: #sd, correlation: #correlation })
            }
            (Some(Joint::MvStudentT { .. }), [df, location, scale]) => {
                quote!(MvStudentT { df: #df, location: #location, scale: #scale, correlation: #correlation })
            }
            (Some(Joint::Dirichlet), [alpha]) => quote!(Dirichlet { concentration: #alpha }),
            (Some(Joint::Multinomial), [n, p, log @ ..]) => {
                let log = log.first().map_or(quote!(None), |log| quote!(Some(#log)));
                quote!(Multinomial { trials: #n, probability: #p, log_weight: ::core::option::Option::#log })
            }
            (Some(Joint::Field(kind)), [rho @ .., sd]) => {
                let field = match kind {
                    Field::SumToZero => quote!(SumToZero),
                    Field::RandomWalk => quote!(RandomWalk),
                    Field::Ar1 => quote!(Ar1(#(#rho)*)),
                    Field::Icar { edges } => quote!(Icar { edges: [#(#edges),*] }),
                };
                quote!(Field { field: __graph::Field::#field, sd: #sd })
            }
            (Some(Joint::Lkj), _) => {
                let shape = number(law.arguments[0].node);
                quote!(Lkj { shape: #shape })
            }
            (Some(_), _) => {
                let scalar = self.scalar(&law.parts[0], code);
                quote!(Ordered(#scalar))
            }
            (None, _) => {
                let scalar = self.scalar(law, code);
                quote!(Scalar(#scalar))
            }
        };
        quote!(__graph::Law::#variant)
    }
}

fn plate(Plate { name, kind, key, .. }: &Plate) -> TokenStream {
    let kind = match kind {
        PlateKind::Numbered { first } => quote!(Numbered { first: #first }),
        PlateKind::Ragged { first, within } => {
            let within = numbers(within);
            quote!(Ragged { first: #first, within: #within })
        }
        PlateKind::Fixed { first, size, labels } => {
            quote!(Fixed { first: #first, size: #size, labels: &[#(#labels),*] })
        }
        PlateKind::Labelled => quote!(Labelled),
    };
    plate_with(name, kind, key)
}

fn plate_with(name: &str, kind: TokenStream, key: &[String]) -> TokenStream {
    quote!(__graph::Plate { name: #name, kind: __graph::PlateKind::#kind, key: &[#(#key),*] })
}

fn column(name: &str, shape: &[PlateId], kind: TokenStream, source: TokenStream) -> TokenStream {
    let shape = numbers(shape);
    quote!(__graph::Column { name: #name, shape: #shape, kind: #kind, source: __graph::Source::#source })
}

fn factor(plate: PlateId) -> TokenStream {
    let plate = number(plate);
    quote!(__graph::ColumnKind::Factor(#plate))
}
