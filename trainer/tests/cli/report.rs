//! The page that `--report` writes.

use std::fs;

use crate::desk::{Desk, QUICK, SAMPLE};

fn page(desk: &Desk) -> String {
    String::from_utf8(desk.read("report.html")).unwrap()
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let from_start = page.split_once(&format!("id=\"{id}\"")).map_or("", |(_, rest)| rest);
    from_start.split("</section>").next().unwrap()
}

/// Its words, with a space in place of each run of tags.
fn words(html: &str) -> String {
    let texts = html.split('<').filter_map(|piece| Some(piece.split_once('>')?.1.trim()));
    Vec::from_iter(texts.filter(|text| !text.is_empty())).join(" ")
}

fn copy_sample(desk: &Desk, part: &str, place: impl Fn(&str, usize) -> String) {
    for class in ["brick", "grass", "gravel", "starfield", "tissue"] {
        let entries = fs::read_dir(format!("{SAMPLE}/{part}/{class}")).unwrap();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        paths.sort();
        for (index, path) in paths.iter().enumerate() {
            let name = format!("{part}/{}/{class}-{index}.png", place(class, index));
            desk.write(&name, &fs::read(path).unwrap());
        }
    }
}

#[test]
fn planted_faults_are_found_and_counted() {
    let desk = Desk::new(["a", "b"]);
    let misfile = |class: &str, index| {
        if (class, index) == ("starfield", 7) { "brick".into() } else { class.to_owned() }
    };
    copy_sample(&desk, "train", misfile);
    let trained = desk.json(&format!("train train -o model --report report.html {QUICK}"));
    let report = page(&desk);
    assert!(
        words(section(&report, "suspects")).contains("brick/ starfield-7.png taken for starfield")
    );
    assert_eq!(section(&report, "suspects").matches("<img").count(), 1);
    assert!(words(section(&report, "advice")).contains("These classes need more pictures: brick"));
    assert!(report.contains(&format!("<dd>{:.1}%", 100.0 * trained["accuracy"].as_f64().unwrap())));
    assert_eq!(section(&report, "map").matches("<circle").count(), 75);

    // Of the ten bricks, four lie among the ten pictures of grass.
    let swap =
        |class: &str, index| if class == "brick" && index < 4 { "grass" } else { class }.into();
    copy_sample(&desk, "test", swap);
    desk.succeed("eval model test --report report.html");
    let report = page(&desk);
    let classes = words(section(&report, "classes"));
    assert!(classes.contains("brick 6 100.0% 60.0% grass 14 71.4% 100.0%"), "{classes}");
    assert!(words(section(&report, "matrix")).contains("brick 6 grass 4 10"));
    assert!(
        words(section(&report, "advice")).contains("two classes are confused: brick and grass")
    );
}

#[test]
fn the_page_stands_alone_and_names_stay_text() {
    let desk = Desk::new(["<script>&\"é木", "<!--"]);
    let set = desk.0.path().join("set");
    desk.succeed(&format!("train {} -o model --report report.html {QUICK}", set.display()));
    let report = page(&desk);
    assert!(report.contains("&lt;script&gt;&amp;&quot;é木"));
    for absent in ["<script", "<!--", "http:", "https:", &set.to_string_lossy()] {
        assert!(!report.contains(absent), "{absent}");
    }
    assert_eq!(report.matches(" src=").count(), report.matches(" src=\"data:image/png").count());
}

#[test]
fn every_kind_of_model_gets_a_page() {
    let desk = Desk::new(["a", "b"]);
    desk.write("one/a/0.png", &desk.read("set/a/0.png"));
    for (copy, original) in [
        ("pair/a/0", "a/0"),
        ("pair/a/1", "a/1"),
        ("twins/a/0", "a/0"),
        ("twins/b/0", "b/0"),
        ("twins/b/9", "a/0"),
    ] {
        desk.write(&format!("{copy}.png"), &desk.read(&format!("set/{original}.png")));
    }
    for (typed, said) in [
        ("set --grid 2x2", "100.0% right, on 8 pictures"),
        ("set --classifier airm-nn", "100.0% right, on 8 pictures"),
        ("pair --classifier airm-nn", "no picture could be tested"),
        ("twins", "The same picture has two labels: a/0.png and b/9.png"),
        ("one", "Test it on bad examples"),
    ] {
        desk.succeed(&format!("train {typed} -o model --report report.html {QUICK}"));
        assert!(words(&page(&desk)).contains(said), "{typed}");
    }
    desk.succeed("eval model set --report report.html");
    assert!(words(&page(&desk)).contains("anything else 4 100.0%"));
    desk.succeed("eval model set --report report.html --max-novelty 1000 --camera grey8:320x240");
    let cycles = desk.json("inspect model --camera grey8:320x240")["cycles"].as_f64().unwrap();
    for said in ["100.0% of the other pictures pass", &format!("{:.2} M estimated", cycles / 1e6)] {
        assert!(words(&page(&desk)).contains(said), "{said}");
    }
}

#[test]
fn only_a_report_is_replaced_and_that_is_known_before_training() {
    let desk = Desk::new(["a", "b"]);
    desk.write("index.html", b"<!DOCTYPE html><p>Mine");
    desk.assert_fails("train set -o model --report index.html", "will not be overwritten");
    desk.assert_fails("train set -o model --report ./model", "a file of its own");
    desk.assert_fails("train set -o model --report nowhere/report.html", "nowhere");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 2);
}
