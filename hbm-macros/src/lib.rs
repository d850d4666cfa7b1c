//! The compiler behind `hbm_runtime::hierarchical!`. Depend on `hbm-runtime`, not on this crate.

mod check;
mod differentiate;
mod document;
mod emit;
mod errors;
mod lower;
mod model;
mod parse;
mod resolve;
mod source;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;

use errors::Errors;

/// Compiles a model. The first token is the runtime's `$crate`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut tokens = TokenStream::from(input).into_iter();
    let runtime = tokens.next().into_iter().collect();
    expand(&runtime, tokens.collect()).into()
}

fn expand(runtime: &TokenStream, source: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (program, model) = checked(source.clone(), &mut errors);
    if !errors.is_empty() {
        return emit::stubs(&model, errors);
    }
    let lowered = lower::model(model);
    let documentation = document::model(&program, &lowered.model);
    emit::items(runtime, &lowered, &source::text(source), &documentation)
}

fn checked(source: TokenStream, errors: &mut Errors) -> (parse::ast::Program, model::Model) {
    let program = parse::program(source, errors);
    let model = resolve::model(&program, errors);
    check::model(&model, errors);
    (program, model)
}
