//! Each mistake in `cases` gets the message beside it. `TRYBUILD=overwrite` rewrites those.

#[test]
fn mistakes_are_reported_on_the_users_tokens() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
