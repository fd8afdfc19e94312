//! The input chooses a kind of flash, and then a series of events for enrolled classes: teaching,
//! forgetting, forged bytes, power cuts, failing reads and damage to the flash.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use covarium_core::enrol::{Enrolment, FlashStore};
use covarium_core::{Model, Prediction};

use crate::flash::{Chip, Flash, PAGE, Tear};
use crate::{MODELS, assert_sane, classify, reseal};

const PAGES: u32 = 4;
const MOST_STEPS: usize = 40;
/// The most bytes that are changed before a power cut. About half of all saves need fewer.
const MOST_POWER: usize = 8000;
const LABELS: [&str; 6] = ["new", "other", "0", "", "nul\0", "木"];

static SUBJECT: LazyLock<(Model, Vec<Prediction>)> = LazyLock::new(|| {
    let mut models = MODELS.iter().flat_map(|bytes| Model::load(bytes));
    let model = models.find(|model| model.fingerprint().is_some()).expect("one can enrol");
    (model, classify(&model, &[0, 1, 4, 5, 6, 7]))
});

/// Says whether any class was stored and read back.
pub fn run(input: &[u8]) -> bool {
    let mut has_stored = false;
    let mut input = Unstructured::new(input);
    let has_large_words = input.arbitrary().unwrap_or_default();
    let act = if has_large_words { act::<512> } else { act::<16> };
    let _input_ran_out = act(&mut input, &mut has_stored);
    has_stored
}

fn store<const WORD: usize>(flash: &mut Flash<WORD>) -> FlashStore<&mut Flash<WORD>> {
    FlashStore::new(flash, 0..PAGES * PAGE).expect("the region is whole")
}

/// What a device would find after a restart.
fn reboot<const WORD: usize>(flash: &mut Flash<WORD>) -> Option<Vec<u8>> {
    store(flash).load(&SUBJECT.0, &mut [0; 2048]).ok().map(|loaded| loaded.as_bytes().to_vec())
}

/// A copy of `flash` whose power and reads may fail.
fn unreliable<const WORD: usize>(
    flash: &Flash<WORD>,
    input: &mut Unstructured,
) -> Result<Flash<WORD>> {
    let power = input.int_in_range(0..=MOST_POWER)?;
    let first_failure = input.int_in_range(0..=15)?;
    let failures = input.int_in_range(0..=7)?;
    Ok(flash.restarted().cut_after(power).failing_reads(first_failure..first_failure + failures))
}

fn act<const WORD: usize>(input: &mut Unstructured, has_stored: &mut bool) -> Result<()> {
    let (model, frames) = &*SUBJECT;
    let chip = *input.choose(&Chip::ALL)?;
    let mut flash = Flash::<WORD>::of(chip, *input.choose(&Tear::ALL)?, PAGES as usize);
    if chip.faults() {
        store(&mut flash).erase().expect("the power is on");
    }
    let mut buffer = vec![0xA5; input.int_in_range(0..=1200)?];
    let Ok(mut enrolment) = Enrolment::new(model, &mut buffer) else { return Ok(()) };
    for _ in 0..input.len().min(MOST_STEPS) {
        let before = enrolment.as_bytes().to_vec();
        let has_failed = match input.int_in_range(0..=9)? {
            0..=2 => enrolment.learn(input.choose(&LABELS)?, input.choose(frames)?).is_err(),
            3 => enrolment.forget(input.choose(&LABELS)?).is_err(),
            4 => enrolment.restore(&forged(&before, input)?).is_err(),
            5 => {
                let restored = store(&mut unreliable(&flash, input)?).restore(&mut enrolment);
                restored.is_err() && !enrolment.enrolled().is_empty()
            }
            6 | 7 => {
                let old = reboot(&mut flash);
                let mut failing = flash.restarted().cut_after(input.int_in_range(0..=MOST_POWER)?);
                let is_saved = store(&mut failing).save(&enrolment).is_ok();
                flash = failing.restarted();
                let now = reboot(&mut flash);
                assert!(now.as_ref() == Some(&before) || (!is_saved && now == old));
                *has_stored |= is_saved && !enrolment.enrolled().is_empty();
                false
            }
            8 => {
                let mut failing = unreliable(&flash, input)?;
                let is_erased = store(&mut failing).erase().is_ok();
                flash = failing.restarted();
                assert!(!is_erased || reboot(&mut flash).is_some());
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
        let revised = enrolment.revise(input.choose(frames)?.clone());
        assert_sane(&revised);
        assert!(
            revised.guesses().all(|guess| enrolment.labels().nth(guess.class) == Some(guess.label))
        );
    }
    Ok(())
}

/// Real bytes with some changed, cut off or added, under a checksum that holds.
fn forged(real: &[u8], input: &mut Unstructured) -> Result<Vec<u8>> {
    let mut bytes = real[..input.int_in_range(0..=real.len())?.max(20)].to_vec();
    let added = input.int_in_range(0..=80)?;
    bytes.extend(input.bytes(added.min(input.len()))?);
    for _ in 0..input.int_in_range(0..=3)? {
        let at = input.choose_index(bytes.len())?;
        bytes[at] = input.arbitrary()?;
    }
    reseal(&mut bytes);
    Ok(bytes)
}
