//! A model's documentation, which the macro has written.

/// What a model's rustdoc page says, in other formats. The generated `Model::documentation` gives it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Documentation {
    /// A fragment of a page, with MathML and the diagram in it.
    pub html: &'static str,
    /// With TeX between dollar signs, and no diagram.
    pub markdown: &'static str,
    /// A whole document, with no diagram.
    pub latex: &'static str,
    /// The plate diagram, for Graphviz.
    pub dot: &'static str,
    /// The plate diagram, as an image.
    pub svg: &'static str,
}

impl Documentation {
    #[doc(hidden)]
    pub const fn new(
        html: &'static str,
        markdown: &'static str,
        latex: &'static str,
        dot: &'static str,
        svg: &'static str,
    ) -> Self {
        Self { html, markdown, latex, dot, svg }
    }
}
