//! Sorting pictures and tables.

use serde_json::{Value, json};

use crate::desk::Desk;

/// Twelve rows in three groups of 5, 4 and 3.
fn rows() -> Vec<[f64; 3]> {
    let row = |index: usize| {
        let (group, step) = ([0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 0][index] as f64, index as f64);
        [1200.5 + 40.0 * group + step / 4.0, -30.25 * group, step / 8.0]
    };
    (0..12).map(row).collect()
}

const GROUPS: &str = "012012012010";

fn table(heading: &str, line: impl Fn(usize, [f64; 3]) -> String) -> String {
    heading.to_owned()
        + &String::from_iter(rows().into_iter().enumerate().map(|(index, row)| line(index, row)))
}

fn groups(desk: &Desk, typed: &str) -> String {
    desk.succeed(typed).0.lines().map(|line| line.rsplit('\t').next().unwrap()).collect()
}

fn array(descr: &str, is_fortran: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{:<117}\n",
        format!("{{'descr': '{descr}', 'fortran_order': {is_fortran}, 'shape': (12, 3), }}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

#[test]
fn a_table_however_it_was_saved_gives_the_clean_ones_result() {
    let (desk, comma) = (Desk::new(["a", "b"]), |value: f64| value.to_string().replace('.', ","));
    let clean = table("x,y,z\n", |_, [x, y, z]| format!("{x},{y},{z}\n"));
    let files = [
        clean.clone().into_bytes(),
        table("", |_, [x, y, z]| format!("{x:18.6e} {y:18.6e} {z:18.6e}\n")).into(),
        table("\u{feff}Readings, 2nd shift;;;\r\n\r\nid;x;y;z\r\n", |at, [x, y, z]| {
            format!(
                "{};{};{};{}\r\n;;;\r\n",
                7000 + 900 * at,
                comma(x).replacen('1', "1.", 1),
                comma(y),
                comma(z)
            )
        })
        .into(),
        table(",x,y,z\n", |at, [x, y, z]| format!("{},{x},{y},{z}\n", at * at * 99)).into(),
        (table("userId,x,y,z\n", |at, [x, y, z]| format!("{},{x},{y},{z}\n", at * 7919 % 9001))
            + "Total,1,2,3")
            .into(),
        table("", |at, [x, y, z]| format!("{},{x},{y},{z}\n", ["no", "average"][at % 2])).into(),
        table("", |_, row| row.map(comma).join(" ") + "\r\n").into(),
        table(",0,1,2\n", |at, [x, y, z]| format!("{at},{x},{y},{z}\n")).into(),
        (table("name\tx\ty\tz\tnote\n\tmm\tkg\ts\t\n", |at, [x, y, z]| {
            format!("part {at}, left\t{x}\t{y}\t{z}\tfine\n")
        }) + "Total\t9\t9\t9\t\n")
            .into(),
        table("\"x\",\"y\",\"z\",\n", |_, [x, y, z]| {
            format!("\"{}\", {},\"{}\",\n", comma(x), y.round(), comma(z))
        })
        .into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        array(
            "<f4",
            "False",
            &Vec::from_iter(rows().concat().iter().flat_map(|&value| (value as f32).to_le_bytes())),
        ),
        array(
            ">f8",
            "True",
            &Vec::from_iter((0..36).flat_map(|at| rows()[at % 12][at / 12].to_be_bytes())),
        ),
        array(
            "<i2",
            "False",
            &Vec::from_iter(rows().concat().iter().flat_map(|&value| (value as i16).to_le_bytes())),
        ),
    ];
    for (index, file) in files.iter().enumerate() {
        desk.write("table", file);
        assert_eq!(groups(&desk, "cluster table -k 3 --save fitted"), GROUPS, "file {index}");
        // The same numbers must have been read, and not merely numbers that group alike.
        desk.write("bare.csv", clean.split_once('\n').unwrap().1.as_bytes());
        assert_eq!(groups(&desk, "cluster bare.csv --load fitted"), GROUPS, "file {index}");
    }
}

#[test]
fn a_bad_or_ambiguous_table_is_explained() {
    let desk = Desk::new(["a", "b"]);
    for (file, cause) in [
        (&b"Title\n\nx,y\n1,2\n3,oops\n5,6\n"[..], "row 5, column 2 (\"y\"): \"oops\""),
        (b"x,y\r\n1,2\r\n\r\n3,oops\r\n5,6", "row 4, column 2"),
        (b"x,y\r1,2\r3,oops\r5,6", "row 3, column 2"),
        (b"x,y,note\n1,2,a\n3,4,\"about\n5,6,b\n7,8,c\n", "quote before \"about\" is not closed"),
        (b"name,x,y\nann,,\nbob,1,2\ncy,3,5\n", "row 2, column 2"),
        (b"name,x,y\nann,5kg,7cm\nbob,1,2\ncy,3,5\n", "\"5kg\" is not a plain number"),
        (format!("x,y\n{}3,4\n", "1.5,\n".repeat(1200)).as_bytes(), "not in row 1202"),
        (b"1,2\n3,NaN\n5,6\n", "row 2, column 2: the value is missing"),
        (b"x,y\n1,2\n3,4,5\n5,6\n7,8\n", "row 3 has 3 cells"),
        (b"x,y\n1,2 kg\n3,4 kg\n", "\"2 kg\" is not a plain number"),
        (b"x\ty\n1,234\t2\n3,456\t4\n", "give --decimal"),
        (b"x\n1,5\n2,25\n3,75\n", "one heading"),
        (b"x,y\n", "found no numbers"),
        (b"PK\x03\x04\0\0", "Save a spreadsheet as CSV"),
        (b"1,2\n", "cannot make 2 clusters of 1 points"),
        (&array("<f4", "False", &[0; 99]), "cut short"),
        (&array("<f4", "False", &[0xFF; 144]), "row 0, column 0 is not a finite number"),
    ] {
        desk.write("table", file);
        desk.assert_fails("cluster table -k 2", cause);
    }
}

#[test]
fn names_stay_text_and_labels_are_scored_and_not_clustered_on() {
    let desk = Desk::new(["a", "b"]);
    let label = |at: usize| if at == 0 { 9000 } else { 1000 * u32::from(GROUPS.as_bytes()[at]) };
    desk.write(
        "t.csv",
        table("id,x,y,z,label\n", |at, [x, y, z]| format!("=A{at},{x},{y},{z},{}\n", label(at)))
            .as_bytes(),
    );
    assert!(desk.succeed("cluster t.csv -k auto").0.starts_with("'=A0\t0\n'=A1\t1\n'=A2\t2\n"));
    let first: Value =
        serde_json::from_str(desk.succeed("cluster t.csv -k 3 --json").0.lines().next().unwrap())
            .unwrap();
    assert_eq!(first, json!({"item": "=A0", "cluster": 0}));
    let summary = desk.json("cluster t.csv -k 3 --summary --save fitted");
    assert_eq!((&summary["sizes"], &summary["accuracy"]), (&json!([5, 4, 3]), &json!(11.0 / 12.0)));

    desk.write("swapped.csv", b"y,x,z\n1,2,3.5\n");
    desk.assert_fails("cluster swapped.csv --load fitted", "fitted to \"x\"");
    desk.assert_fails("cluster t.csv -k 3 --save t.csv", "will not be overwritten");
    desk.assert_fails("cluster t.csv -k 3 --method kmeans --sigma 2", "takes no kernel");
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
