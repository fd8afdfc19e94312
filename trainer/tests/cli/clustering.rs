//! Sorting pictures.

use serde_json::json;

use crate::desk::Desk;

/// The groups that a command prints, as one digit for each item.
pub fn groups(desk: &Desk, typed: &str) -> String {
    desk.succeed(typed).0.lines().map(|line| line.rsplit('\t').next().unwrap()).collect()
}

#[test]
fn captures_become_sheets_folders_to_train_on_and_a_model() {
    let desk = Desk::new(["a", "b"]);
    let summary = desk
        .json("cluster SAMPLE -k auto --summary --copy sorted --model groups.cova --preset fast");
    assert_eq!(summary["sizes"].as_array().unwrap().len(), 5);
    assert!(
        summary["accuracy"].as_f64().unwrap() > 0.9
            && summary["model_agreement"].as_f64().unwrap() > 0.9,
        "{summary}"
    );
    let evaluation = desk.json("eval groups.cova sorted");
    assert_eq!(
        (&evaluation["images"], &evaluation["accuracy"]),
        (&json!(125), &summary["model_agreement"])
    );
    assert!(image::load_from_memory(&desk.read("contact-sheets/group-4.png")).is_ok());

    desk.assert_fails("cluster set -k 2 --copy sorted", "not an empty folder");
    desk.assert_fails("cluster set -k 2 --copy set/sorted", "inside the pictures' folder");
    desk.write("set/a/again.png", &desk.read("set/a/0.png"));
    // Sheets that lie among the pictures are not taken for more of them, and stale ones go.
    desk.succeed("cluster set -k 3 --sheets set");
    assert_eq!(groups(&desk, "cluster set -k 2 --sheets set"), "000001111");
    assert!(!desk.0.path().join("set/group-2.png").exists());
    desk.write("set/b/group-0.png", &desk.read("set/b/0.png"));
    desk.assert_fails("cluster set -k 2 --sheets set/b", "will not be overwritten");
}

#[cfg(unix)]
#[test]
fn groups_are_printed_where_no_sheets_can_be_written() {
    let desk = Desk::new(["a", "b"]);
    // Permissions do not bind root, so a file stands in the way too.
    desk.write("locked/contact-sheets", b"mine");
    let output = desk.shell("cd locked; chmod a-w .; covarium cluster ../set -k 2; chmod u+w .");
    let printed = String::from_utf8(output.stdout).unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert_eq!(String::from_iter(printed.lines().map(|it| &it[it.len() - 1..])), "00001111");
    assert!(notes.contains("Give --sheets"), "{notes}");
    assert_eq!(desk.read("locked/contact-sheets"), b"mine");
}

#[test]
fn pictures_labels_are_joined_by_name() {
    let desk = Desk::new(["a", "b"]);
    let lines = (0..4).map(|index| format!("b/{index}.png,grass\na/{index}.png,brick\n"));
    desk.write("labels.csv", format!("file,label\n{}", String::from_iter(lines)).as_bytes());
    assert_eq!(desk.json("cluster set -k 2 --summary --labels labels.csv")["accuracy"], 1.0);
}
