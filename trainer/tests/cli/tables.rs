//! Reading tables and their labels, and sorting their rows.

use serde_json::{Value, json};

use crate::clustering::groups;
use crate::desk::Desk;

/// Twelve rows in three groups of 5, 4 and 3.
fn rows() -> Vec<[f64; 3]> {
    let row = |index: usize| {
        let group = f64::from(GROUPS.as_bytes()[index] - b'0');
        let step = index as f64;
        [1200.5 + 40.0 * group + step / 4.0, -30.25 * group, step / 8.0]
    };
    (0..12).map(row).collect()
}

const GROUPS: &str = "012012012010";

fn table(heading: &str, line: impl Fn(usize, [f64; 3]) -> String) -> String {
    heading.to_owned()
        + &String::from_iter(rows().into_iter().enumerate().map(|(index, row)| line(index, row)))
}

fn array(descr: &str, is_fortran: &str, data: &[u8]) -> Vec<u8> {
    shaped_array(descr, is_fortran, "(12, 3)", data)
}

fn shaped_array(descr: &str, is_fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {is_fortran}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes(), data].concat()
}

#[test]
fn a_table_however_it_was_saved_gives_the_clean_ones_result() {
    let desk = Desk::new(["a", "b"]);
    let comma = |value: f64| value.to_string().replace('.', ",");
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
        table("# x,y,z\n", |_, [x, y, z]| format!("{x:e},{y:e},{z:e}\n")).into(),
        table("# seed 42\n# x y z\n", |_, [x, y, z]| format!("{} {y} {z}\n", x.round())).into(),
        table("\"x\" \"y\" \"z\"\n", |at, [x, y, z]| format!("\"{}\" {x} {y} {z}\n", at + 1))
            .into(),
        table("Rate,100\n# a, b, c\nx,y,z\n", |_, [x, y, z]| format!("{x},{y},{z}\nx,y,z\n"))
            .into(),
        table("#,x,y,z\n", |at, [x, y, z]| format!("#{at},{x},{y},{z}\n")).into(),
        table("x,y,2020\n", |_, [x, y, z]| format!("{x},{y},{z}\n")).into(),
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
        (b"name,x,y\nann,ND,n.d.\nbob,1,2\ncy,3,5\n", "row 2, column 2"),
        (b"1,2\n3,4,9\n5,1,7\n8,2,2\n", "row 1, column 3"),
        (b"name,x,y\nann,5kg,7cm\nbob,1,2\ncy,3,5\n", "\"5kg\" is not a plain number"),
        (format!("x,y\n{}3,4\n", "1.5,\n".repeat(1200)).as_bytes(), "not in row 1202"),
        (b"1,2\n3,NaN\n5,6\n", "row 2, column 2: the value is missing"),
        (b"x,y\n1,2\n3,4,5\n5,6\n7,8\n", "row 3 has 3 fields"),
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

/// The number of rows that are read, the columns that are clustered on, and the notes.
fn read(desk: &Desk, text: &str, options: &str) -> (usize, Vec<String>, String) {
    desk.write("t.csv", text.as_bytes());
    let (lines, notes) = desk.succeed(format!("cluster t.csv -k 2 --save fitted {options}").trim());
    let saved = covarium_cluster::Clustering::from_bytes(&desk.read("fitted")).unwrap();
    (lines.lines().count(), saved.columns, notes)
}

const NAMED: &str = "ann,2500,1\nbob,1500,7\ncy,30,4000\ndi,35,9\n";

#[test]
fn a_row_that_may_not_be_data_is_settled_by_the_option_that_its_error_names() {
    let desk = Desk::new(["a", "b"]);
    let headings = ["--numeric-headings", "--no-headings"];
    let totals = ["--totals skip", "--totals keep"];
    let comments = ["--comments skip", "--comments keep"];
    for (text, row, [leave_out, take_in]) in [
        (format!("Country,2019,2020\n{NAMED}"), 1, headings),
        (format!("Census\nCountry,2000,2020\n{NAMED}"), 2, headings),
        (format!("Dose,10000,50000\n{NAMED}"), 1, headings),
        ("400,410,420\n1,900,3\n700,2,4\n3,5,800\n9,1,2\n".into(), 1, headings),
        ("0,1\n0.5,1.5\n-2.5,0.5\n3.5,-1.5\n1.5,2.5\n".into(), 1, headings),
        (format!("name,x,y\n{NAMED}#bad,900,900\n"), 6, comments),
        (format!("#bad,900,900\n{NAMED}"), 1, comments),
        (format!("name,x,y\n{NAMED}Total (all),4065,4017\n"), 6, totals),
        (format!("name,x,y\nTotal,5,6\n{NAMED}"), 2, totals),
        (format!("name,x,y\nNorth total,5,6\n{NAMED}"), 2, totals),
        ("grade,x\ngood,1\ngood,2\npoor,8\npoor,9\naverage,5\n".into(), 6, totals),
    ] {
        desk.write("t.csv", text.as_bytes());
        for part in [&format!("row {row} ("), leave_out, take_in] {
            desk.assert_fails("cluster t.csv -k 2", part);
        }
        let (rows, _, notes) = read(&desk, &text, leave_out);
        assert!(rows == 4 && notes.contains(&format!("row {row} (")), "{text}{notes}");
        assert_eq!(read(&desk, &text, take_in).0, 5, "{text}");
    }
}

#[test]
fn a_first_row_with_bad_values_is_not_taken_for_headings() {
    let desk = Desk::new(["a", "b"]);
    for first in ["<0.1,<0.1,3.2", "<0.1,<0.1,<0.1", "bad,bad,3", "low,high,3.2"] {
        desk.write("t.csv", format!("{first}\n1.5,2,3\n4,5.5,1\n7,1,9\n").as_bytes());
        desk.assert_fails("cluster t.csv -k 2", "row 1 (");
        desk.assert_fails("cluster t.csv -k 2 --no-headings", "row 1, column 1");
    }
}

#[test]
fn what_is_left_out_for_certain_is_named() {
    let desk = Desk::new(["a", "b"]);
    let text = format!("Trial\nname,x,y,spare\n,mm,kg\n{NAMED}# checked\nTotal,1,2\nMean,3,4\n");
    let (rows, columns, notes) = read(&desk, &text, "");
    assert_eq!((rows, columns), (4, vec!["x".into(), "y".into()]));
    for left_out in ["Trial", "mm kg", "# checked", "Total", "Mean", "spare"] {
        let is_named = |note: &str| note.contains(left_out) && note.ends_with("is left out");
        assert!(notes.lines().any(is_named), "{left_out}: {notes}");
    }
}

#[test]
fn values_and_measures_that_look_like_totals_and_names_are_data() {
    let desk = Desk::new(["a", "b"]);
    // The word first comes after the rows from which the layout is found.
    let text = format!("grade,x\n{}{}", "good,1.5\n".repeat(1100), "average,9.5\n".repeat(200));
    assert_eq!(read(&desk, &text, "").0, 1300);

    assert_eq!(read(&desk, "x,label\n1,a\n2,a\n3,b\n", "").1, ["x"]);
    let numbers = "12,40,1.5\n7,33,2.5\n90,33,3.5\n12,8,4.5\n";
    assert_eq!(read(&desk, &format!("LIPID,NO,x\n{numbers}"), "").1, ["LIPID", "NO", "x"]);
    assert_eq!(read(&desk, &format!("userID,No,x\n{numbers}"), "").1, ["x"]);
    let text = format!("a,key,x\n{numbers}");
    assert_eq!(read(&desk, &text, "--measure key").1, ["a", "key", "x"]);
    assert_eq!(read(&desk, &text, "--ignore key").1, ["a", "x"]);
    desk.assert_fails("cluster t.csv -k 2", "(\"key\") may be a measure, or hold names or dates");

    let text = "Order date,id,x\n45361,7.0,1.5\n45368,9.0,2.5\n45370,3.0,3.5\n";
    assert_eq!(read(&desk, text, "--ignore 1").1, ["x"]);
    assert_eq!(read(&desk, text, "--measure 1").1, ["Order date", "x"]);
    desk.assert_fails("cluster t.csv -k 2", "or dates: give it to --measure, --id or --ignore");
}

#[test]
fn labels_are_joined_by_name() {
    let desk = Desk::new(["a", "b"]);
    desk.write(
        "t.csv",
        table("name,x,y,z\n", |at, [x, y, z]| format!("p{at},{x},{y},{z}\n")).as_bytes(),
    );
    let class = |at: usize| &GROUPS[at..=at];
    let shuffled =
        |line: &dyn Fn(usize) -> String| String::from_iter((0..12).map(|at| line(at * 5 % 12)));
    let named = shuffled(&|at| format!("p{at},{}\n", class(at)));
    let typed = "cluster t.csv -k 3 --summary --labels labels.csv";
    for labels in [
        format!("name,label\n{named}"),
        format!("part,kind\n{named}"),
        named.clone(),
        "kind,name\n".to_owned() + &shuffled(&|at| format!("{},p{at}\n", class(at))),
        "\u{feff}class;name\r\n".to_owned()
            + &shuffled(&|at| format!("{};\"p{at}\"\r\n", class(at))),
        table(",name,kind\n", |at, _| format!("{at},p{},{}\n", 11 - at, class(11 - at))),
        table("", |at, _| format!("{}\n", class(at))),
        table("0\n", |at, _| format!("{}\n", class(at))),
        table(",0\n", |at, _| format!("{at},{}\n", class(at))),
    ] {
        desk.write("labels.csv", labels.as_bytes());
        assert_eq!(desk.json(typed)["accuracy"], 1.0, "{labels}");
    }
    for (labels, cause) in [
        (format!("name,label\n{}", named.replace("p7,1\n", "")), "no label for \"p7\""),
        (format!("{named}q,0\n"), "a label for \"q\", and no item"),
        (format!("name,label\n{named}q,0\n"), "a label for \"q\", and no item"),
        (format!("{named}p3,1\n"), "\"p3\" is given more than one label"),
        (table("label\n", |at, _| "a\n".repeat(at.min(1))), "11 labels for 12 rows"),
    ] {
        desk.write("labels.csv", labels.as_bytes());
        desk.assert_fails(typed, cause);
    }
}

#[test]
fn a_fortran_array_of_three_axes_has_the_columns_of_the_c_array() {
    let desk = Desk::new(["a", "b"]);
    let value = |row: usize, i: usize, j: usize| ((row % 2 * 50 + row) * (1 + 3 * i + j)) as f64;
    let in_c = (0..36).flat_map(|at| value(at / 6, at / 3 % 2, at % 3).to_le_bytes());
    let in_fortran = (0..36).flat_map(|at| value(at % 6, at / 6 % 2, at / 12).to_le_bytes());
    desk.write("c.npy", &shaped_array("<f8", "False", "(6, 2, 3)", &Vec::from_iter(in_c)));
    desk.write("f.npy", &shaped_array("<f8", "True", "(6, 2, 3)", &Vec::from_iter(in_fortran)));
    desk.succeed("cluster c.npy -k 2 --save c");
    desk.succeed("cluster f.npy -k 2 --save f");
    assert_eq!(desk.read("c"), desk.read("f"));
}

/// Epoch seconds in bursts 100 s apart, of which `f32` would make the first two one.
fn times() -> impl Iterator<Item = i64> {
    GROUPS.bytes().zip(0..).map(|(group, at)| 1_699_999_940 + 100 * i64::from(group - b'0') + at)
}

#[test]
fn bursts_of_timestamps_are_told_apart_and_a_saved_clustering_keeps_them_so() {
    let desk = Desk::new(["a", "b"]);
    desk.write("t.csv", String::from_iter(times().map(|time| format!("{time}\n"))).as_bytes());
    let integers = Vec::from_iter(times().flat_map(i64::to_le_bytes));
    let floats = Vec::from_iter(times().flat_map(|time| (time as f64).to_be_bytes()));
    desk.write("i.npy", &shaped_array("<i8", "False", "(12,)", &integers));
    desk.write("f.npy", &shaped_array(">f8", "False", "(12, 1)", &floats));
    desk.write("later.csv", b"1700000160\n1700000030\n1699999960\n1700000085\n1700000105\n");
    for fitted in ["t.csv", "i.npy", "f.npy", "t.csv --standardise", "i.npy --method nystrom"] {
        assert_eq!(
            groups(&desk, &format!("cluster {fitted} -k 3 --save fitted")),
            GROUPS,
            "{fitted}"
        );
        assert_eq!(groups(&desk, "cluster later.csv --load fitted"), "21012", "{fitted}");
        assert_eq!(groups(&desk, "cluster f.npy --load fitted"), GROUPS, "{fitted}");
    }
    assert_eq!(groups(&desk, "cluster t.csv later.csv -k 3").len(), 17);
    assert_eq!(groups(&desk, "cluster t.csv i.npy -k 3"), GROUPS.repeat(2));
}

#[test]
fn kernels_that_depend_on_the_origin_get_the_true_values() {
    use covarium_cluster::{KernelChoice, Options, Points, fit};

    let desk = Desk::new(["a", "b"]);
    let values = Vec::from_iter(times().map(|time| (time - 1_690_000_000) as f32));
    desk.write("t.csv", String::from_iter(values.iter().map(|it| format!("{it}\n"))).as_bytes());
    for (name, kernel) in [
        ("linear", KernelChoice::Linear),
        ("polynomial", KernelChoice::Polynomial { degree: 3 }),
        ("chi-square", KernelChoice::ChiSquare),
        ("intersection", KernelChoice::Intersection),
    ] {
        desk.succeed(&format!("cluster t.csv -k 3 --kernel {name} --save fitted"));
        let options = Options { kernel: Some(kernel), ..Options::default() };
        let expected = fit(&Points::new(values.clone(), 1), 3, &options).unwrap();
        assert_eq!(desk.read("fitted"), expected.clustering.to_bytes(), "{name}");
    }
}

#[test]
fn two_columns_of_large_values_get_the_note_about_standardising() {
    let desk = Desk::new(["a", "b"]);
    let text = "income,debt,age\n50000,9000,30\n20000,41000,60\n35000,20000,45\n61000,52000,22\n";
    let notes = read(&desk, text, "").2;
    assert!(notes.contains("\"debt\", \"income\"") && notes.contains("--standardise"), "{notes}");
    assert!(!read(&desk, text, "--standardise").2.contains("--standardise"));
}
