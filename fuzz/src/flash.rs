//! Simulated NOR flash of several kinds, whose power can be cut and whose reads can fail.

use std::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash, check_erase, check_read, check_write};
pub use embedded_storage::nor_flash::{NorFlashErrorKind, ReadNorFlash};

/// Bytes in an erase page.
pub const PAGE: u32 = 512;

/// The error of every operation that fails, so that the error does not tell its cause.
pub const FAILURE: NorFlashErrorKind = NorFlashErrorKind::Other;

/// What a chip gives for a word that is erased, or that a power cut has torn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    /// Both read as their bits.
    Plain,
    /// Both read as noise, as in an ESP32's encrypted partition.
    Encrypted,
    /// A torn word fails to read, as on the STM32L4, H7 and U5.
    Ecc,
    /// Both fail to read, as on the LPC55.
    BlankFaults,
    /// Both read as zeros: a chip that faults, behind a driver that knows the cause.
    FaultsAsZeros,
}

impl Chip {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::Plain, Self::Encrypted, Self::Ecc, Self::BlankFaults, Self::FaultsAsZeros];

    /// Whether a torn word fails to read.
    pub fn faults(self) -> bool {
        matches!(self, Self::Ecc | Self::BlankFaults)
    }
}

/// What a power cut leaves of an erase. `embedded-storage` allows anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tear {
    /// Bytes are erased from the last to the first, so a marker outlives what it marks.
    OneWord,
    /// Pages are erased from the first to the last, and all of the interrupted one is torn.
    WholePage,
}

impl Tear {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::OneWord, Self::WholePage];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Word {
    Erased,
    Written,
    Torn,
}

/// Flash that writes `WORD` bytes at a time. It holds its users to the rules: aligned access, and
/// one write to a word between erases.
#[derive(Clone, Debug)]
pub struct Flash<const WORD: usize = 16> {
    chip: Chip,
    tear: Tear,
    bytes: Vec<u8>,
    words: Vec<Word>,
    /// The bytes that can still be changed before the power fails.
    power: usize,
    /// The reads that have been asked for since the last restart.
    reads: usize,
    /// The reads that fail, by their numbers.
    failing_reads: Range<usize>,
    /// Reads that start at these addresses fail.
    failing_addresses: Range<u32>,
}

impl Flash {
    /// An erased plain chip.
    pub fn new(pages: usize) -> Self {
        Self::of(Chip::Plain, Tear::OneWord, pages)
    }
}

impl<const WORD: usize> Flash<WORD> {
    /// An erased chip of any kind.
    pub fn of(chip: Chip, tear: Tear, pages: usize) -> Self {
        let len = pages * PAGE as usize;
        Self {
            chip,
            tear,
            bytes: vec![0xFF; len],
            words: vec![Word::Erased; len / WORD],
            power: usize::MAX,
            reads: 0,
            failing_reads: 0..0,
            failing_addresses: 0..0,
        }
    }

    /// The kind of chip.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    /// The reads that have been asked for since the last restart.
    pub fn reads(&self) -> usize {
        self.reads
    }

    /// Puts `bytes` at `address` against the rules, to load an image or to do damage. What lies past
    /// the end is dropped.
    pub fn overwrite(&mut self, address: usize, bytes: &[u8]) {
        for (at, &byte) in (address..self.bytes.len()).zip(bytes) {
            self.bytes[at] = byte;
            self.words[at / WORD] = Word::Written;
        }
    }

    /// A copy with the power on and no failing reads.
    pub fn restarted(&self) -> Self {
        Self {
            power: usize::MAX,
            reads: 0,
            failing_reads: 0..0,
            failing_addresses: 0..0,
            ..self.clone()
        }
    }

    /// Changes this many bytes, leaves the next half changed, and then fails.
    pub fn cut_after(self, power: usize) -> Self {
        Self { power, ..self }
    }

    /// Fails the reads with these numbers, counted from the last restart.
    pub fn failing_reads(self, failing_reads: Range<usize>) -> Self {
        Self { failing_reads, ..self }
    }

    /// Fails every read that starts at these addresses.
    pub fn failing_addresses(self, failing_addresses: Range<u32>) -> Self {
        Self { failing_addresses, ..self }
    }

    /// How many of `wanted` bytes can be changed before the power fails.
    fn spend(&mut self, wanted: usize) -> usize {
        let spent = wanted.min(self.power);
        self.power -= spent;
        spent
    }

    /// The words that `bytes` touch.
    fn words_mut(&mut self, bytes: Range<usize>) -> &mut [Word] {
        &mut self.words[bytes.start / WORD..bytes.end.div_ceil(WORD)]
    }

    /// Leaves some bits of a byte changed to `value`. `boundary` parts the bytes that are done from
    /// the rest, and tears a word unless it falls between two.
    fn interrupt(&mut self, at: usize, value: u8, boundary: usize) -> NorFlashErrorKind {
        const CHANGED: u8 = 0x5A;
        self.bytes[at] = (self.bytes[at] & !CHANGED) | (value & CHANGED);
        self.words_mut(boundary..boundary).fill(Word::Torn);
        FAILURE
    }

    fn wipe(&mut self, bytes: Range<usize>) {
        self.bytes[bytes.clone()].fill(0xFF);
        self.words_mut(bytes).fill(Word::Erased);
    }

    fn erase_backwards(&mut self, bytes: Range<usize>) -> Result<(), NorFlashErrorKind> {
        let boundary = bytes.end - self.spend(bytes.len());
        self.wipe(boundary..bytes.end);
        if boundary == bytes.start {
            Ok(())
        } else {
            Err(self.interrupt(boundary - 1, 0xFF, boundary))
        }
    }

    fn erase_page(&mut self, start: usize) -> Result<(), NorFlashErrorKind> {
        let page = start..start + PAGE as usize;
        let done = self.spend(page.len());
        if done == page.len() {
            self.wipe(page);
            return Ok(());
        }
        page.clone().for_each(|at| self.bytes[at] |= noise(at + done));
        self.words_mut(page).fill(Word::Torn);
        Err(FAILURE)
    }
}

/// A byte that looks random, and is the same whenever it is read.
fn noise(address: usize) -> u8 {
    ((address as u32 + 1).wrapping_mul(0x9E37_79B9) >> 19) as u8
}

impl<const WORD: usize> ErrorType for Flash<WORD> {
    type Error = NorFlashErrorKind;
}

impl<const WORD: usize> ReadNorFlash for Flash<WORD> {
    const READ_SIZE: usize = 4;

    /// A read that fails leaves the buffer looking erased, to catch a caller that uses it.
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).expect("a read is aligned and in range");
        bytes.fill(0xFF);
        let number = self.reads;
        self.reads += 1;
        if self.failing_reads.contains(&number) || self.failing_addresses.contains(&offset) {
            return Err(FAILURE);
        }
        let mut at = offset as usize;
        let (head, tail) = bytes.split_at_mut(bytes.len().min(at.next_multiple_of(WORD) - at));
        for piece in [head].into_iter().chain(tail.chunks_mut(WORD)) {
            match (self.chip, self.words[at / WORD]) {
                _ if piece.is_empty() => {}
                (_, Word::Written) | (Chip::Plain, _) | (Chip::Ecc, Word::Erased) => {
                    piece.copy_from_slice(&self.bytes[at..][..piece.len()]);
                }
                (Chip::Encrypted, _) => {
                    (at..).zip(&mut *piece).for_each(|(at, byte)| *byte = noise(at))
                }
                (Chip::FaultsAsZeros, _) => piece.fill(0),
                (Chip::Ecc | Chip::BlankFaults, _) => return Err(FAILURE),
            }
            at += piece.len();
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const WORD: usize> NorFlash for Flash<WORD> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = PAGE as usize;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).expect("an erase is of whole pages in range");
        let bytes = from as usize..to as usize;
        match self.tear {
            Tear::OneWord => self.erase_backwards(bytes),
            Tear::WholePage => {
                bytes.step_by(PAGE as usize).try_for_each(|page| self.erase_page(page))
            }
        }
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).expect("a write is of whole words in range");
        let start = offset as usize;
        let words = self.words_mut(start..start + bytes.len());
        assert!(words.iter().all(|&word| word == Word::Erased), "a word is written once");
        let done = self.spend(bytes.len());
        let boundary = start + done;
        self.bytes[start..boundary].copy_from_slice(&bytes[..done]);
        self.words_mut(start..boundary).fill(Word::Written);
        bytes.get(done).map_or(Ok(()), |&next| Err(self.interrupt(boundary, next, boundary)))
    }
}
