//! The input chooses a kind of flash, and then a series of events for enrolled classes: enrolling,
//! forgetting, forged bytes, power cuts, failing reads and damage to the flash.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use covarium_core::enrol::{Enrolment, FlashStore};
use covarium_core::{Model, Prediction};

use crate::checksum::repair_length_and_checksum;
use crate::flash::{Chip, Flash, PAGE, Tear};
use crate::frames::{assert_sane, classify};
use crate::stored_files::STORED_MODELS;

const PAGES: u32 = 4;
const MAX_EVENTS: usize = 40;
/// The most bytes that are changed before a power cut. About half of all saves need fewer.
const MAX_BYTES_BEFORE_CUT: usize = 8000;
const LABELS: [&str; 6] = ["new", "other", "0", "", "nul\0", "木"];

/// The first stored model that can enrol classes.
static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let mut models = STORED_MODELS.iter().flat_map(|bytes| Model::load(bytes));
    models.find(|model| model.fingerprint().is_some()).expect("a stored model can enrol")
});

/// The model's predictions for a few frames, to enrol and to revise.
static PREDICTIONS: LazyLock<Vec<Prediction>> =
    LazyLock::new(|| classify(&MODEL, &[0, 1, 4, 5, 6, 7]));

/// Says whether any class was stored and read back.
pub fn run(input: &[u8]) -> bool {
    let mut has_stored = false;
    let mut input = Unstructured::new(input);
    let has_large_words = input.arbitrary().unwrap_or_default();
    let run_events = if has_large_words { run_events::<512> } else { run_events::<16> };
    let _input_ran_out = run_events(&mut input, &mut has_stored);
    has_stored
}

fn store<const WORD: usize>(flash: &mut Flash<WORD>) -> FlashStore<&mut Flash<WORD>> {
    FlashStore::new(flash, 0..PAGES * PAGE).expect("the region is whole")
}

/// What a device would find after a restart.
fn load_after_restart<const WORD: usize>(flash: &mut Flash<WORD>) -> Option<Vec<u8>> {
    store(flash).load(&MODEL, &mut [0; 2048]).ok().map(|loaded| loaded.as_bytes().to_vec())
}

/// A copy of `flash` whose power and reads may fail.
fn unreliable<const WORD: usize>(
    flash: &Flash<WORD>,
    input: &mut Unstructured,
) -> Result<Flash<WORD>> {
    let power = input.int_in_range(0..=MAX_BYTES_BEFORE_CUT)?;
    let first_failure = input.int_in_range(0..=15)?;
    let failures = input.int_in_range(0..=7)?;
    Ok(flash.restarted().cut_after(power).failing_reads(first_failure..first_failure + failures))
}

fn run_events<const WORD: usize>(input: &mut Unstructured, has_stored: &mut bool) -> Result<()> {
    let model = &*MODEL;
    let chip = *input.choose(&Chip::ALL)?;
    let tear = *input.choose(&Tear::ALL)?;
    let mut flash = Flash::<WORD>::of(chip, tear, PAGES as usize);
    if chip.faults() {
        store(&mut flash).erase().expect("the power is on");
    }
    let mut buffer = vec![0xA5; input.int_in_range(0..=1200)?];
    let Ok(mut enrolment) = Enrolment::new(model, &mut buffer) else { return Ok(()) };
    for _ in 0..input.len().min(MAX_EVENTS) {
        let before = enrolment.as_bytes().to_vec();
        let has_failed = match input.int_in_range(0..=9)? {
            0..=2 => enrolment.learn(input.choose(&LABELS)?, input.choose(&PREDICTIONS)?).is_err(),
            3 => enrolment.forget(input.choose(&LABELS)?).is_err(),
            4 => enrolment.restore(&forged(&before, input)?).is_err(),
            5 => {
                let restored = store(&mut unreliable(&flash, input)?).restore(&mut enrolment);
                restored.is_err() && !enrolment.enrolled().is_empty()
            }
            6 | 7 => {
                let old = load_after_restart(&mut flash);
                let mut failing =
                    flash.restarted().cut_after(input.int_in_range(0..=MAX_BYTES_BEFORE_CUT)?);
                let is_saved = store(&mut failing).save(&enrolment).is_ok();
                flash = failing.restarted();
                let found = load_after_restart(&mut flash);
                // The flash holds the new classes or, only if the save failed, the old ones.
                assert!(found.as_ref() == Some(&before) || (!is_saved && found == old));
                *has_stored |= is_saved && !enrolment.enrolled().is_empty();
                false
            }
            8 => {
                let mut failing = unreliable(&flash, input)?;
                let is_erased = store(&mut failing).erase().is_ok();
                flash = failing.restarted();
                assert!(!is_erased || load_after_restart(&mut flash).is_some());
                false
            }
            _ => {
                let damage = forged(&before, input)?;
                let at = input.choose_index((PAGES * PAGE) as usize / 4)? * 4;
                flash.overwrite(at, &damage);
                false
            }
        };
        assert!(!has_failed || enrolment.as_bytes() == before, "an error changed the classes");
        assert!(Enrolment::open(model, &mut enrolment.as_bytes().to_vec()).is_ok());
        let revised = enrolment.revise(input.choose(&PREDICTIONS)?.clone());
        assert_sane(&revised);
        assert!(
            revised.guesses().all(|guess| enrolment.labels().nth(guess.class) == Some(guess.label))
        );
    }
    Ok(())
}

/// Real bytes with some cut off, added or changed, under a valid checksum.
fn forged(real: &[u8], input: &mut Unstructured) -> Result<Vec<u8>> {
    let kept = input.int_in_range(0..=real.len())?.max(20);
    let mut bytes = real[..kept].to_vec();
    let added = input.int_in_range(0..=80)?;
    bytes.extend(input.bytes(added.min(input.len()))?);
    for _ in 0..input.int_in_range(0..=3)? {
        let at = input.choose_index(bytes.len())?;
        bytes[at] = input.arbitrary()?;
    }
    repair_length_and_checksum(&mut bytes);
    Ok(bytes)
}
