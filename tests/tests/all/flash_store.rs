//! The flash store on every kind of simulated chip, under power cuts and failing reads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use covarium_core::Model;
use covarium_core::enrol::{EnrolError, Enrolment, FlashError, FlashStore};
use covarium_fuzz::flash::{Chip, FAILURE, Flash, NorFlashErrorKind, PAGE, ReadNorFlash, Tear};
use covarium_tests::classify;

use crate::models::{RGB_CAMERA, scene};
use crate::stored::read;

type Error = FlashError<NorFlashErrorKind>;

/// Two pages a half. The region of `flash.bin` is the same.
const PAGES: usize = 4;
const HALVES: [Range<u32>; 2] = [0..2 * PAGE, 2 * PAGE..4 * PAGE];
const BUFFER_BYTES: usize = 1024;
/// The longest series of failing reads that the store's further attempts hide.
const BRIEF: usize = 2;
const READ_ERROR: Error = FlashError::Flash(FAILURE);

static MODEL_BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| read("default.cova"));
static MODEL: LazyLock<Model> = LazyLock::new(|| Model::load(&MODEL_BYTES).unwrap());

/// What an enrolment of one class with this many frames stores. Eight frames need two small units.
fn classes(frames: usize) -> Vec<u8> {
    let mut enrolment = new_enrolment();
    let frame = classify(&MODEL_BYTES, &RGB_CAMERA, scene(3, frames as u64).bytes());
    (0..frames).for_each(|_| enrolment.learn("new", &frame).unwrap());
    enrolment.as_bytes().to_vec()
}

fn new_enrolment() -> Enrolment<'static, 'static> {
    Enrolment::new(&MODEL, Vec::leak(vec![0; BUFFER_BYTES])).unwrap()
}

fn store<const WORD: usize>(flash: &mut Flash<WORD>) -> FlashStore<&mut Flash<WORD>> {
    let region = 0..flash.capacity() as u32;
    FlashStore::new(flash, region).unwrap()
}

fn chips_and_tears() -> impl Iterator<Item = (Chip, Tear)> {
    Chip::ALL.into_iter().flat_map(|chip| Tear::ALL.map(|tear| (chip, tear)))
}

/// A save of the given classes, or an erase.
#[derive(Clone, Copy, Debug)]
enum Change<'a> {
    Save(&'a [u8]),
    Erase,
}

/// Firmware that reads and changes a store.
struct Device {
    enrolment: Enrolment<'static, 'static>,
    /// What is stored for no classes, and for a class of one frame.
    none: Vec<u8>,
    small: Vec<u8>,
}

impl Device {
    fn new() -> Self {
        Self { enrolment: new_enrolment(), none: classes(0), small: classes(1) }
    }

    fn restore<const WORD: usize>(&mut self, flash: &mut Flash<WORD>) -> Result<Vec<u8>, Error> {
        store(flash).restore(&mut self.enrolment).map(|()| self.enrolment.as_bytes().to_vec())
    }

    /// What the device finds after a restart, when its reads work.
    fn reboot<const WORD: usize>(&mut self, flash: &Flash<WORD>) -> Result<Vec<u8>, Error> {
        self.restore(&mut flash.restarted())
    }

    /// A save restores first, as firmware must.
    fn apply<const WORD: usize>(
        &mut self,
        change: Change,
        flash: &mut Flash<WORD>,
    ) -> Result<(), Error> {
        let Change::Save(classes) = change else { return store(flash).erase() };
        store(flash).restore(&mut self.enrolment)?;
        self.enrolment.restore(classes).unwrap();
        store(flash).save(&self.enrolment)
    }

    fn after<const WORD: usize>(&mut self, change: Change, flash: &Flash<WORD>) -> Flash<WORD> {
        let mut flash = flash.restarted();
        self.apply(change, &mut flash).unwrap();
        assert_eq!(self.reboot(&flash), Ok(self.outcome(change)));
        flash.restarted()
    }

    fn outcome(&self, change: Change) -> Vec<u8> {
        match change {
            Change::Save(classes) => classes.to_vec(),
            Change::Erase => self.none.clone(),
        }
    }

    /// Cuts a change at every byte. Each cut must leave what was there before or the change's
    /// outcome, or with `may_fail` a read error. Returns one flash for each stage of the change.
    fn cut_everywhere<const WORD: usize>(
        &mut self,
        change: Change,
        flash: &Flash<WORD>,
        may_fail: bool,
    ) -> Vec<Flash<WORD>> {
        let old = self.reboot(flash);
        let new = Ok(self.outcome(change));
        let ends = [flash, &self.after(change, flash)].map(landmarks);
        let mut stages = BTreeMap::new();
        for power in 0.. {
            let mut cut = flash.restarted().cut_after(power);
            if self.apply(change, &mut cut).is_ok() {
                break;
            }
            let found = self.reboot(&cut);
            assert!(
                found == old || found == new || (may_fail && found == Err(READ_ERROR)),
                "{:?}, byte {power} of {change:?}: {found:?}",
                flash.chip()
            );
            let marks = landmarks(&cut);
            let stage: [_; 4] = std::array::from_fn(|index| {
                (marks[index].is_some(), ends.map(|end| end[index] == marks[index]))
            });
            stages.entry(stage).or_insert_with(|| cut.restarted());
        }
        stages.into_values().collect()
    }

    /// Fails reads in every way while restoring, saving and erasing. Brief failures must change
    /// nothing. Longer ones may give an error, or the classes of the last `finished` change.
    fn fail_reads_everywhere<const WORD: usize>(&mut self, flash: &Flash<WORD>, finished: &[u8]) {
        let truth = self.reboot(flash);
        let next = self.small.clone();
        let mut counting = flash.restarted();
        let _only_counted = self.apply(Change::Save(&next), &mut counting);
        let series = (0..counting.reads()).flat_map(|first| {
            [1, BRIEF, BRIEF + 1, 2 * BRIEF + 2, 99]
                .map(|len| (len <= BRIEF, flash.restarted().failing_reads(first..first + len)))
        });
        let halves = HALVES.map(|half| (false, flash.restarted().failing_addresses(half)));
        for (is_brief, failing) in series.chain(halves) {
            let found = self.restore(&mut failing.clone());
            let is_excused = found == Err(READ_ERROR) || found.as_deref() == Ok(finished);
            assert!(found == truth || (!is_brief && is_excused), "{found:?} from {failing:?}");

            let mut saved = failing.clone();
            let expected = match self.apply(Change::Save(&next), &mut saved) {
                Ok(()) => Ok(next.clone()),
                Err(error) => {
                    assert!(error == READ_ERROR && (!is_brief || truth.is_err()), "{error}");
                    truth.clone()
                }
            };
            assert_eq!(self.reboot(&saved), expected);

            let mut erased = failing;
            assert_eq!(store(&mut erased).erase(), Ok(()));
            assert_eq!(self.reboot(&erased).as_ref(), Ok(&self.none));
        }
    }
}

/// What the markers and the starts of the bodies read as, which tells how far a change has come.
fn landmarks<const WORD: usize>(flash: &Flash<WORD>) -> [Option<[u8; 20]>; 4] {
    let mut flash = flash.restarted();
    let unit = WORD.max(256) as u32;
    let [first, second] = HALVES.map(|half| half.start);
    [first, first + unit, second, second + unit].map(|address| {
        let mut bytes = [0; 20];
        flash.read(address, &mut bytes).ok().map(|()| bytes)
    })
}

/// Saves and erases, each cut at every byte. At each stage of those, reads fail in every way, and
/// the next change is cut at every byte too.
fn survives_cuts_and_failing_reads<const WORD: usize>(chip: Chip) {
    let [old, new, later] = [8, 2, 3].map(classes);
    let mut device = Device::new();
    for tear in Tear::ALL {
        let empty = device.after(Change::Erase, &Flash::<WORD>::of(chip, tear, PAGES));
        device.cut_everywhere(Change::Save(&old), &empty, false);
        let full = device.after(Change::Save(&old), &empty);
        device.fail_reads_everywhere(&full, &old);
        for (change, recovery) in
            [(Change::Save(&new), Change::Erase), (Change::Erase, Change::Save(&later))]
        {
            let stages = device.cut_everywhere(change, &full, false);
            assert!(stages.len() >= 5, "{}", stages.len());
            for stage in stages {
                device.fail_reads_everywhere(&stage, &old);
                device.cut_everywhere(recovery, &stage, false);
            }
        }
    }
}

#[test]
fn plain_flash_keeps_the_old_classes_or_the_new() {
    survives_cuts_and_failing_reads::<4>(Chip::Plain);
}

#[test]
fn encrypted_flash_keeps_the_old_classes_or_the_new() {
    survives_cuts_and_failing_reads::<16>(Chip::Encrypted);
}

#[test]
fn flash_with_ecc_keeps_the_old_classes_or_the_new() {
    survives_cuts_and_failing_reads::<8>(Chip::Ecc);
}

#[test]
fn flash_whose_blank_pages_fault_keeps_the_old_classes_or_the_new() {
    survives_cuts_and_failing_reads::<512>(Chip::BlankFaults);
}

#[test]
fn a_driver_that_reads_faults_as_zeros_keeps_the_old_classes_or_the_new() {
    survives_cuts_and_failing_reads::<32>(Chip::FaultsAsZeros);
}

#[test]
fn a_cut_in_the_first_change_needs_an_erase_only_where_torn_flash_fails_to_read() {
    let first = classes(2);
    let mut device = Device::new();
    for (chip, tear) in chips_and_tears() {
        let blank = Flash::<16>::of(chip, tear, PAGES);
        let change = if chip == Chip::BlankFaults {
            assert_eq!(device.reboot(&blank), Err(READ_ERROR));
            assert_eq!(store(&mut blank.clone()).save(&new_enrolment()), Err(READ_ERROR));
            Change::Erase
        } else {
            assert_eq!(device.reboot(&blank), Ok(classes(0)));
            Change::Save(&first)
        };
        for stage in device.cut_everywhere(change, &blank, chip.faults()) {
            let truth = device.reboot(&stage).unwrap_or_default();
            device.fail_reads_everywhere(&stage, &truth);
            device.cut_everywhere(Change::Erase, &stage, chip.faults());
        }
    }
}

#[test]
fn a_store_of_single_halves_never_gives_its_older_half() {
    let newest = read("enrolment.bin");
    let next = classes(2);
    let mut device = Device::new();
    for chip in Chip::ALL {
        let mut flash = Flash::<16>::of(chip, Tear::WholePage, PAGES);
        flash.overwrite(0, &read("flash.bin"));
        assert_eq!(device.reboot(&flash).as_ref(), Ok(&newest));
        device.fail_reads_everywhere(&flash, &newest);
        for stage in device.cut_everywhere(Change::Save(&next), &flash, chip.faults()) {
            device.fail_reads_everywhere(&stage, &newest);
        }

        // The newer half does not read, and the power fails while the older is being rewritten.
        let mut cut = flash.failing_addresses(HALVES[1].clone()).cut_after(2 * PAGE as usize);
        assert_eq!(store(&mut cut).erase(), Err(FlashError::Flash(FAILURE)));
        assert!(device.reboot(&cut) == Ok(newest.clone()) || chip == Chip::BlankFaults);
    }
}

#[test]
fn a_cut_while_a_half_does_not_read_leaves_the_old_classes_or_the_new() {
    let [old, new] = [8, 2].map(classes);
    let mut device = Device::new();
    for (chip, tear) in chips_and_tears() {
        let empty = device.after(Change::Erase, &Flash::<16>::of(chip, tear, PAGES));
        let full = device.after(Change::Save(&old), &empty);
        for (change, half) in [Change::Save(&new), Change::Erase]
            .into_iter()
            .flat_map(|change| HALVES.map(|half| (change, half)))
        {
            let outcomes = [Ok(old.clone()), Ok(device.outcome(change))];
            for power in 0..2 * PAGES * PAGE as usize {
                let mut cut = full.restarted().failing_addresses(half.clone()).cut_after(power);
                let is_done = device.apply(change, &mut cut).is_ok();
                let found = device.reboot(&cut);
                assert!(
                    outcomes[usize::from(is_done)..].contains(&found),
                    "{chip:?}, byte {power}: {found:?}"
                );
            }
        }
    }
}

#[test]
fn a_blank_body_means_no_classes_unless_the_other_half_may_hold_a_copy() {
    let newest_body = HALVES[1].start as usize + 256;
    let mut device = Device::new();
    let mut single = Flash::new(PAGES);
    single.overwrite(0, &read("flash.bin")[..newest_body]);
    assert_eq!(device.reboot(&single), Ok(classes(0)));

    let mut mirrored = device.after(Change::Save(&classes(2)), &Flash::new(PAGES));
    mirrored.overwrite(newest_body, &[0xFF; 256]);
    assert_eq!(device.reboot(&mirrored), Ok(classes(2)));
    let mut failing = mirrored.restarted().failing_addresses(HALVES[0].clone());
    assert_eq!(device.restore(&mut failing), Err(READ_ERROR));

    // This is what firmware that writes single halves leaves when it erases a mirrored store.
    mirrored.overwrite(0, &[0xFF; 2 * PAGE as usize]);
    assert_eq!(device.reboot(&mirrored), Ok(classes(0)));
}

#[test]
fn either_half_holds_a_finished_save_and_failing_reads_never_let_it_be_overwritten() {
    let saved = classes(2);
    let mut device = Device::new();
    let flash = device.after(Change::Save(&saved), &Flash::new(PAGES));
    for half in HALVES {
        let mut failing = flash.restarted().failing_addresses(half);
        assert_eq!(device.restore(&mut failing).as_ref(), Ok(&saved));
        assert_eq!(store(&mut failing).save(&new_enrolment()), Err(EnrolError::NotRestored.into()));
    }
    let mut failing = flash.failing_reads(0..usize::MAX);
    assert_eq!(device.restore(&mut failing), Err(READ_ERROR));
    assert_eq!(device.enrolment.as_bytes(), saved);
    assert_eq!(store(&mut failing).save(&new_enrolment()), Err(READ_ERROR));
    assert_eq!(device.reboot(&failing), Ok(saved));
}

#[test]
fn a_save_reads_each_marker_once() {
    let mut flash = Flash::new(PAGES);
    store(&mut flash).save(&new_enrolment()).unwrap();
    assert_eq!(flash.reads(), 2);
}

#[test]
fn damage_is_made_good_from_a_copy_or_else_reported_and_not_overwritten() {
    let [in_first, in_second] = HALVES.map(|half| half.start as usize + 300);
    let mut device = Device::new();
    let mut mirrored = device.after(Change::Save(&classes(8)), &Flash::new(PAGES));
    mirrored.overwrite(in_second, b"damage");
    assert_eq!(device.reboot(&mirrored), Ok(classes(8)));
    device.cut_everywhere(Change::Save(&classes(2)), &mirrored, false);
    mirrored.overwrite(in_first, b"damage");

    // The first half is whole here, but older.
    let mut single = Flash::new(PAGES);
    single.overwrite(0, &read("flash.bin"));
    single.overwrite(in_second, b"damage");

    let damaged = FlashError::Enrol(EnrolError::Damaged);
    for mut flash in [mirrored, single] {
        assert_eq!(store(&mut flash).save(&device.enrolment), Err(damaged));
        assert_eq!(device.reboot(&flash), Err(damaged));
        device.cut_everywhere(Change::Erase, &flash, false);
    }
}

#[test]
fn a_store_changes_nothing_outside_its_region() {
    let mut flash = Flash::new(4);
    flash.overwrite(0, &[7; 4 * PAGE as usize]);
    let mut store = FlashStore::new(&mut flash, PAGE..3 * PAGE).unwrap();
    store.save(&new_enrolment()).and_then(|()| store.erase()).unwrap();
    for address in [0, 3 * PAGE] {
        let mut page = [0; PAGE as usize];
        flash.read(address, &mut page).unwrap();
        assert_eq!(page, [7; PAGE as usize]);
    }
}

#[test]
fn another_region_size_or_write_size_is_refused() {
    let mut enrolment = new_enrolment();
    let mut flash = Flash::new(PAGES);
    for _ in 0..2 {
        FlashStore::new(&mut flash, 0..2 * PAGE).unwrap().save(&enrolment).unwrap();
    }
    let mut larger = store(&mut flash);
    assert_eq!(larger.restore(&mut enrolment), Err(FlashError::Resized));
    assert_eq!(larger.save(&enrolment), Err(FlashError::Resized));
    assert_eq!(larger.erase().and_then(|()| larger.save(&enrolment)), Ok(()));

    let mut wider = Flash::<512>::of(Chip::Plain, Tear::OneWord, PAGES);
    wider.overwrite(0, &read("flash.bin"));
    assert_eq!(store(&mut wider).restore(&mut enrolment), Err(FlashError::Resized));
}

#[test]
fn a_half_holds_one_unit_less_than_its_size() {
    let mut device = Device::new();
    let mut small = Flash::new(2);
    assert!(matches!(FlashStore::new(&mut small, 0..PAGE), Err(FlashError::Region)));
    let mut large = Flash::<512>::of(Chip::Plain, Tear::OneWord, 6);
    assert!(matches!(FlashStore::new(&mut large, 0..2 * PAGE), Err(FlashError::Region)));

    let two_units = classes(20);
    device.after(Change::Save(&two_units), &large);
    let full = |given| Err(EnrolError::Full { needed: two_units.len(), given }.into());
    assert_eq!(store(&mut small).save(&device.enrolment), full(256));
    assert_eq!(FlashStore::new(large, 0..4 * PAGE).unwrap().save(&device.enrolment), full(512));
}

#[test]
fn classes_that_do_not_fit_the_buffer_or_the_model_are_refused_and_kept() {
    let saved = classes(5);
    let mut device = Device::new();
    let mut flash = device.after(Change::Save(&saved), &Flash::new(PAGES));
    let mut store = store(&mut flash);
    let too_small = EnrolError::Full { needed: saved.len(), given: 30 };
    assert_eq!(store.load(&MODEL, &mut [0; 30]).unwrap_err(), too_small.into());

    let other_bytes = read("fine-grey.cova");
    let other = Model::load(&other_bytes).unwrap();
    let mut buffer = [0; BUFFER_BYTES];
    let foreign = FlashError::Enrol(EnrolError::OtherDescriptor);
    assert_eq!(store.load(&other, &mut buffer).unwrap_err(), foreign);
    assert_eq!(store.save(&Enrolment::new(&other, &mut buffer).unwrap()), Err(foreign));
    assert_eq!(store.load(&MODEL, &mut buffer).unwrap().as_bytes(), saved);
    store.erase().unwrap();
    assert!(store.load(&other, &mut buffer).unwrap().enrolled().is_empty());
}
