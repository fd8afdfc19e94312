//! The library, as another program drives it.

use std::fs;
use std::sync::Mutex;

use covarium::{Error, Folder, LabelledFrame, Options, Progress, Quiet, TrainingSet};
use covarium_core::Size;
use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES};
use walkdir::WalkDir;

use crate::desk::Desk;

/// Counts what a job reports, and cancels it once it has done some number of steps.
struct Watcher {
    cancel_at_step: usize,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    steps: usize,
    is_task_open: bool,
    /// Each task's name, and the number of steps that were done before it.
    tasks: Vec<(&'static str, usize)>,
}

impl Progress for Watcher {
    fn start(&self, task: &'static str, _steps: Option<usize>) {
        let mut seen = self.seen.lock().unwrap();
        assert!(!seen.is_task_open, "{task} started inside another task");
        seen.is_task_open = true;
        let steps = seen.steps;
        seen.tasks.push((task, steps));
    }

    fn advance(&self) {
        let mut seen = self.seen.lock().unwrap();
        assert!(seen.is_task_open, "a step came outside any task");
        seen.steps += 1;
    }

    fn finish(&self) {
        let mut seen = self.seen.lock().unwrap();
        assert!(seen.is_task_open, "a task finished that had not started");
        seen.is_task_open = false;
    }

    fn is_cancelled(&self) -> bool {
        self.seen.lock().unwrap().steps >= self.cancel_at_step
    }
}

fn train(set: &TrainingSet, progress: &dyn Progress) -> Result<Vec<u8>, Error> {
    let options = Options { fixed_lighting: true, dim: Some(7), ..Options::default() };
    Ok(covarium::train(set, &options, progress)?.bytes)
}

fn load_and_train(desk: &Desk, progress: &dyn Progress) -> Result<Vec<u8>, Error> {
    let folder = Folder::open(&[desk.0.path().join("set")], "train")?;
    train(&TrainingSet::load(&folder, &Options::default(), progress)?, progress)
}

#[test]
fn every_task_can_be_cancelled_and_is_finished_either_way() {
    let desk = Desk::new(["a", "b"]);
    let watch = |cancel_at_step: usize| {
        let watcher = Watcher { cancel_at_step, seen: Mutex::default() };
        let result = load_and_train(&desk, &watcher);
        let seen = watcher.seen.into_inner().unwrap();
        assert!(!seen.is_task_open, "a task was left open: {:?}", seen.tasks.last());
        (result, seen)
    };
    let (result, whole) = watch(usize::MAX);
    result.unwrap();
    assert!(whole.tasks.len() >= 4, "{:?}", whole.tasks);

    // Cancel before anything, at the first step of each task, and at the very last step.
    let first_steps = whole.tasks.iter().map(|(_, steps_before)| steps_before + 1);
    let mut steps = Vec::from_iter(first_steps.filter(|&step| step < whole.steps));
    steps.extend([0, whole.steps]);
    steps.dedup();
    for step in steps {
        let (result, seen) = watch(step);
        assert!(matches!(result, Err(Error::Cancelled)), "at step {step}: {:?}", result.err());
        assert!(seen.tasks.iter().all(|&(_, before)| before <= step), "{:?}", seen.tasks);
    }
}

#[test]
fn frames_in_memory_give_the_same_model_as_their_folder() {
    let desk = Desk::new(["a", "b"]);
    let frame = |label: &str, index: usize| {
        let picture = image::load_from_memory(&desk.read(&format!("set/{label}/{index}.png")));
        let pixels = picture.unwrap().into_luma8().into_raw();
        LabelledFrame { pixels, label: label.to_owned(), capture: None }
    };
    let frames = ["a", "b"].map(|label| [0, 1, 2, 3].map(|index| frame(label, index))).concat();
    let set = TrainingSet::from_frames(Size::new(96, 96), false, frames).unwrap();
    assert!(train(&set, &Quiet).unwrap() == load_and_train(&desk, &Quiet).unwrap());
}

#[test]
fn bad_frames_and_labels_are_refused() {
    let size = Size::new(8, 8);
    let frame = |label: &str, len: usize| LabelledFrame {
        pixels: vec![0; len],
        label: label.to_owned(),
        capture: None,
    };
    let refusal = |frames: Vec<_>| TrainingSet::from_frames(size, false, frames).unwrap_err();

    assert!(matches!(refusal(vec![]), Error::NoFrames));
    let short = refusal(vec![frame("a", 64), frame("b", 63)]);
    assert!(matches!(short, Error::FrameLength { index: 1, expected: 64, actual: 63 }));
    let grey_as_colour = TrainingSet::from_frames(size, true, [frame("a", 64)]);
    assert!(matches!(grey_as_colour, Err(Error::FrameLength { expected: 192, .. })));
    let tiny = TrainingSet::from_frames(Size::new(2, 2), false, [frame("a", 4)]);
    assert!(matches!(tiny, Err(Error::Option(_))));

    for label in ["", "a\0b", &"x".repeat(MAX_LABEL_BYTES + 1)] {
        assert!(matches!(refusal(vec![frame(label, 64)]), Error::Label(_)), "{label:?}");
    }
    let too_many = (0..=MAX_CLASSES).map(|class| frame(&class.to_string(), 64)).collect();
    assert!(matches!(refusal(too_many), Error::TooManyClasses(_)));
}

/// Outside comments, rustfmt leaves `--` before a letter only in a string literal, so no parser is
/// needed.
#[test]
fn no_text_in_the_library_names_a_flag() {
    // A CSS variable of the report, and a flag of the Mac's `sips` program.
    const NOT_OUR_FLAGS: [&str; 2] = ["--share:", "IMG.HEIC --out "];
    let names_flag = |line: &&str| {
        let line = NOT_OUR_FLAGS.iter().fold(line.to_string(), |line, text| line.replace(text, ""));
        let starts_with_letter = |text: &str| text.starts_with(char::is_alphabetic);
        !line.trim_start().starts_with("//") && line.split("--").skip(1).any(starts_with_letter)
    };
    assert!(names_flag(&r#"Err("give --raw")"#));

    let entries = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter();
    let library = entries.filter_entry(|entry| entry.file_name() != "bin");
    let mut paths = Vec::from_iter(library.map(|entry| entry.unwrap().into_path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    assert!(paths.iter().any(|path| path.ends_with("lib.rs")));
    for path in paths {
        let source = fs::read_to_string(&path).unwrap();
        assert_eq!(source.lines().find(names_flag), None, "{}", path.display());
    }
}
