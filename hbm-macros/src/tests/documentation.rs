//! A model's documentation in each format.

use super::{EIGHT_SCHOOLS, OWN_KERNELS, VARYING_SLOPES};
use crate::document::{self, Documentation, for_rustdoc};
use crate::errors::Errors;

const NESTED: &str = "
    mu ~ Flat;
    for d in district { a[d] ~ Normal(mu, 1); }
    for j in school {
        b[j] ~ Normal(a[district[j]], 1);
        for i in 1..n[j] { y[j][i] ~ StudentT(4, b[j], 1).right_censored(y[j][i] >= 100); }
    }";

const CROSSED: &str = "
    missing y;
    tau_site ~ HalfNormal(2);
    for j in site { a[j] ~ Normal(0, tau_site); }
    w[t in year] ~ RandomWalk(0.1);
    for i in 1..counts {
        let rate[i] = exp(a[site[i]] + w[year[i]]);
        y[i] ~ Poisson(hours[i] * rate[i]);
    }";

fn documented(source: &str) -> Documentation {
    let mut errors = Errors::default();
    let (program, model) = crate::checked(source.parse().unwrap(), &mut errors);
    assert!(errors.is_empty(), "{source}");
    document::model(&program, &crate::lower::model(model).model)
}

#[test]
fn every_format_of_five_models() {
    let models = [
        ("eight_schools", EIGHT_SCHOOLS),
        ("varying_slopes", VARYING_SLOPES),
        ("own_kernels", OWN_KERNELS),
        ("nested", NESTED),
        ("crossed", CROSSED),
    ];
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("snapshots/documentation");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _guard = settings.bind_to_scope();
    for (model, source) in models {
        let Documentation { rustdoc, hover, html, markdown, latex, dot, svg } = documented(source);
        // These two differ only in their headings, and in who writes the user's own words.
        assert!(
            rustdoc.lines().filter(|line| line.starts_with('<')).all(|line| html.contains(line))
        );
        let svg = svg.replace("/><", "/>\n<").replace("</text>", "</text>\n");
        let formats = [
            ("hover", hover),
            ("html", html),
            ("markdown", markdown),
            ("latex", latex),
            ("dot", dot),
            ("svg", svg),
        ];
        for (format, text) in formats {
            insta::assert_snapshot!(format!("{model}_{format}"), text);
        }
    }
}

#[test]
fn brackets_keep_the_meaning() {
    for (written, shown) in [
        ("a - (b - c)", "a − (b − c)"),
        ("a - b - c", "a − b − c"),
        ("a / (b * c)", "a/(b · c)"),
        ("a / b * c", "(a/b) · c"),
        ("a * (b / c)", "a · (b/c)"),
        ("-(a + b) * -c", "−(a + b) · (−c)"),
        ("pow(-a, 2) + pow(pow(b, 2), c)", "(−a)^2 + (b^2)^c"),
        ("a * exp_m1(b) / 2.5e7", "a · (exp(b) − 1)/(2.5 × 10^7)"),
        ("ln_1p(a - b) * c", "ln(1 + (a − b)) · c"),
        (
            "if (a > 0 || b > 0) && !(c == 1) { 1 } else { 2 }",
            "(1 if (a > 0 ∨ b > 0) ∧ ¬(c = 1), else 2)",
        ),
    ] {
        let hover = documented(&format!("m ~ Normal({written}, 1); y ~ Normal(m, 1);")).hover;
        assert!(hover.contains(&format!("m ∼ Normal({shown}, 1)")), "{written}: {hover}");
    }
}

#[test]
fn comments_and_labels_stay_text() {
    let source = r#"
        //! <script>a</script> & "b" $5% \input
        plate term = ["<script>$%\\&\"", "b"];
        /// <script>a</script> & "b" $5% \input
        beta[k in term] ~ Normal(0, 1);
        y ~ Normal(beta["<script>$%\\&\""], 1);"#;
    let Documentation { rustdoc, html, markdown, latex, dot, svg, .. } = documented(source);
    for text in [&rustdoc, &html, &latex, &dot, &svg] {
        assert!(!text.contains("<script"), "{text}");
    }
    let count = |text: &str, part: &str| text.matches(part).count();
    assert_eq!(count(&html, r"&lt;script&gt;a&lt;/script&gt; &amp; &quot;b&quot; $5% \input"), 2);
    assert_eq!(count(&markdown, r#"\<script\>a\</script\> \& "b" \$5% \\input"#), 2);
    assert_eq!(count(&markdown, "<script"), count(&markdown, r"\<script"));
    assert_eq!(count(&latex, r#"\& "b" \textdollar{}5\% \textbackslash{}input"#), 2);
    assert_eq!(count(&latex, r#"\textgreater{}\textdollar{}\%\textbackslash{}\&""#), 2);
}

#[test]
fn rustdoc_gets_markdown_without_html() {
    let clean =
        |lines: &[&str]| for_rustdoc(&Vec::from_iter(lines.iter().map(|own| format!(" {own}"))));
    assert_eq!(
        clean(&["*a* <b>c</b> `<d>` <https://e.org>"]),
        "*a* &lt;b>c&lt;/b> `<d>` <https://e.org>"
    );
    assert_eq!(clean(&["```", "Vec<u8>", "```"]), "```\nVec<u8>\n```");
    // Once the `div` is text, its fence opens a block that the next one closes.
    assert!(!clean(&["<div>", "```", "", "```", "<script>", "```"]).contains("<script"));
}

#[test]
fn truncation_and_factors_qualify_what_is_said() {
    let source = "for j in 1..m { p[j] ~ Beta(1, 1).truncated(_, most[j]); factor w[j] * p[j]; y[j] ~ Bernoulli(p[j]); }";
    let Documentation { hover, markdown, .. } = documented(source);
    assert!(hover.contains(r"(0, min(1, most\[j\]))"), "{hover}");
    assert_eq!(markdown.matches("which may undo it").count(), 1);
}
