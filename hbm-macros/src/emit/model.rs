//! `Model`.

use quote::quote;

use super::{Emitter, Items, documentation};
use crate::document::Documentation;

impl Emitter<'_> {
    pub(super) fn model_type(&self, generated: &Documentation) -> Items {
        let runtime = self.runtime;
        let Documentation { rustdoc, hover, html, markdown, latex, dot, svg } = generated;
        let docs = documentation(&self.model.docs, "The model, bound to its data.");
        let public = quote! {
            #docs
            #[cfg_attr(doc, doc = #rustdoc)]
            #[cfg_attr(not(doc), doc = #hover)]
            #[allow(dead_code)]
            pub struct Model(#runtime::BoundModel<Draw>);
        };
        let hidden = quote! {
            const __DOCUMENTATION: #runtime::Documentation =
                #runtime::Documentation::new(#html, #markdown, #latex, #dot, #svg);

            impl Model {
                /// Checks the data's shapes and values, and binds the model to them.
                pub fn new(data: Data) -> __Result<Self, #runtime::Error> {
                    #runtime::BoundModel::new(&__GRAPH, || data.into_table()).map(Self)
                }

                /// This page as Markdown, LaTeX and HTML, and its diagram as SVG and DOT.
                pub fn documentation() -> #runtime::Documentation {
                    __DOCUMENTATION
                }
            }

            impl ::core::ops::Deref for Model {
                type Target = #runtime::BoundModel<Draw>;

                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }

            impl ::core::fmt::Debug for Model {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    formatter.debug_struct("Model").finish_non_exhaustive()
                }
            }
        };
        Items { public, hidden }
    }
}
