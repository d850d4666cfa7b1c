hbm_runtime::hierarchical! {
    //! An empty model.
}

fn main() {}
