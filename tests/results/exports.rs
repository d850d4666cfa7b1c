//! `.ci/run` also has ArviZ open the Zarr store.

use std::fs;
use std::path::Path;

use crate::{CLINICS, short_fit};

fn table(path: &Path) -> Vec<Vec<String>> {
    let rows = csv::ReaderBuilder::new().has_headers(false).from_path(path).unwrap().into_records();
    rows.map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

#[test]
fn a_summary_keeps_labels_as_text_in_every_format() {
    let (summary, file) = (short_fit().summary(), tempfile::NamedTempFile::new().unwrap());
    summary.write_csv(&file).unwrap();
    let rows = table(file.path());
    assert_eq!(rows[0][..7], ["name", "variable", "0..2", "0..2_2", "clinic", "n", "mean"]);
    let of_b: Vec<_> = rows.iter().filter(|row| row[1] == "b" && row[2] == "1").collect();
    assert_eq!(of_b.iter().map(|row| &row[4]).collect::<Vec<_>>(), ["007", "'=1+1", CLINICS[2]]);
    assert!(of_b.iter().all(|row| row[6].parse() == Ok(summary.get(&row[0]).unwrap().mean)));

    let json: serde_json::Value = serde_json::from_str(&summary.to_json()).unwrap();
    let entries = json["rows"].as_array().unwrap();
    assert_eq!((entries.len(), &json["healthy"]), (summary.rows().len(), &false.into()));
    let predicted = entries.iter().find(|entry| entry["variable"] == "y").unwrap();
    assert_eq!(predicted["labels"], serde_json::json!({"clinic": CLINICS[2], "n": "1"}));

    let markdown = summary.to_markdown();
    assert!(
        markdown.starts_with("WARNING")
            && markdown.contains(r#"| b\[Zürich, \<b\>\|"Ost"\]\[0\] |"#),
        "{markdown}"
    );
}

#[test]
fn tidy_draws_have_a_column_for_each_element() {
    let (fit, file) = (short_fit(), tempfile::NamedTempFile::new().unwrap());
    fit.write_draws_csv(&file).unwrap();
    let rows = table(file.path());
    assert_eq!((rows.len(), &rows[11][..3]), (21, &["2", "1", "11"].map(String::from)[..]));
    let column = rows[0].iter().position(|name| name == "b[=1+1,1]").unwrap();
    assert!(
        rows[1..]
            .iter()
            .map(|row| row[column].parse::<f64>().unwrap())
            .eq(fit.draws().map(|draw| draw.b[1][1]))
    );
}

#[test]
fn a_zarr_store_replaces_only_its_own_kind() {
    let (fit, folder) = (short_fit(), tempfile::tempdir().unwrap());
    let store = folder.path().join("fit.zarr");
    fit.write_zarr(&store).unwrap();
    fit.extend(3).unwrap().write_zarr(&store).unwrap();
    let bytes = fs::read(store.join("posterior/rho/1.0")).unwrap();
    let rho: Vec<f64> = bytes.as_chunks().0.iter().map(|&own| f64::from_le_bytes(own)).collect();
    assert!(
        rho.len() == 13 && rho[..10].iter().copied().eq(fit.draws().skip(10).map(|draw| draw.rho))
    );
    assert!(fit.write_zarr(&folder).unwrap_err().to_string().contains("did not write"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
