//! Splitting a text file into rows of fields.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::number::is_number;
use crate::base::error::TableError;
use crate::base::limits::{MAX_COLUMNS, MAX_TEXT_BYTES};

/// In the order in which they are tried. A comma may be a decimal mark, and a space part of a name.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// The sample comes from this much of the file's start: enough for a few of the widest rows.
const SAMPLE_BYTES: u64 = 8 << 20;
const MOST_SAMPLE_ROWS: usize = 1000;
const LEAST_SAMPLE_ROWS: usize = 12;
const SAMPLE_FIELDS: usize = 50_000;
/// The most characters of a row or a field that a message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// A row that is not blank, as the file has it.
pub struct Record {
    /// The line on which the row ends, counted from 1.
    pub line: u64,
    bytes: ByteRecord,
}

impl Record {
    /// The fields, not yet trimmed. A run of spaces, as between aligned columns, is one delimiter.
    pub fn fields(&self, delimiter: u8) -> impl Iterator<Item = Cow<'_, str>> {
        let is_field = move |bytes: &&[u8]| delimiter != b' ' || !bytes.trim_ascii().is_empty();
        self.bytes.iter().filter(is_field).map(String::from_utf8_lossy)
    }
}

/// One of a file's first rows, from which its layout is found.
pub struct SampleRow {
    pub line: u64,
    pub fields: Vec<String>,
}

/// A text file whose start has been read.
pub struct TextFile {
    start: Vec<u8>,
    rest: Box<dyn Read + Send>,
}

impl TextFile {
    pub fn open(path: &Path) -> Result<Self, TableError> {
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_TEXT_BYTES {
            return Err(TableError::TooManyBytes);
        }
        let mut rest = Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
        let mut start = Vec::new();
        rest.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start)?;
        if start.contains(&0) { Err(TableError::NotText) } else { Ok(Self { start, rest }) }
    }

    /// The first rows that are not blank. A row with too many fields is cut just past the limit.
    pub fn sample(&self, delimiter: u8) -> Vec<SampleRow> {
        let is_cut = self.start.len() as u64 == SAMPLE_BYTES;
        let last_break = self.start.iter().rposition(|&byte| byte == b'\n').filter(|_| is_cut);
        let whole_lines = &self.start[..last_break.unwrap_or(self.start.len())];
        let mut rows = Vec::new();
        let mut field_count = 0;
        for record in records(whole_lines, delimiter, self.line_end()).map_while(Result::ok) {
            let fields = record.fields(delimiter).take(MAX_COLUMNS + 1);
            let fields = Vec::from_iter(fields.map(|field| field.trim().to_owned()));
            field_count += fields.len();
            rows.push(SampleRow { line: record.line, fields });
            let has_enough_fields = rows.len() >= LEAST_SAMPLE_ROWS && field_count >= SAMPLE_FIELDS;
            if has_enough_fields || rows.len() == MOST_SAMPLE_ROWS {
                break;
            }
        }
        rows
    }

    /// The first delimiter that splits most rows with digits, and leaves numbers in them. A table
    /// of one column has none, and gets the tab.
    pub fn delimiter_of_numbers(&self) -> u8 {
        let splits = |&delimiter: &u8| {
            let rows = self.sample(delimiter);
            let has_digit = |field: &String| field.bytes().any(|byte| byte.is_ascii_digit());
            let with_digits = rows.iter().filter(|row| row.fields.iter().any(has_digit));
            let split = rows.iter().filter(|row| row.fields.len() > 1 && has_number(&row.fields));
            2 * split.count() >= with_digits.count().max(1)
        };
        let leaves_only_numbers = |delimiter: u8| {
            let rows = self.sample(delimiter);
            let split = rows.iter().filter(|row| row.fields.len() > 1);
            2 * split.filter(|row| row.fields.iter().all(|it| is_number(it))).count() > rows.len()
        };
        match DELIMITERS.into_iter().find(splits) {
            // Decimal commas between spaces.
            Some(b',') if !leaves_only_numbers(b',') && leaves_only_numbers(b' ') => b' ',
            found => found.unwrap_or(b'\t'),
        }
    }

    /// Every row that is not blank.
    pub fn records(self, delimiter: u8) -> impl Iterator<Item = io::Result<Record>> + Send {
        let line_end = self.line_end();
        records(Cursor::new(self.start).chain(self.rest), delimiter, line_end)
    }

    fn line_end(&self) -> u8 {
        if self.start.contains(&b'\n') { b'\n' } else { b'\r' }
    }
}

/// A carriage return before `line_end` stays in the last field, and is trimmed with other space.
fn records(
    source: impl Read + Send,
    delimiter: u8,
    line_end: u8,
) -> impl Iterator<Item = io::Result<Record>> + Send {
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .terminator(Terminator::Any(line_end))
        .from_reader(source.chain(Cursor::new([line_end])));
    let mut next = move || {
        let mut bytes = ByteRecord::new();
        while reader.read_byte_record(&mut bytes)? {
            if !bytes.as_slice().trim_ascii().is_empty() {
                let position = reader.position();
                let line = if line_end == b'\n' { position.line() - 1 } else { position.record() };
                return Ok(Some(Record { line, bytes }));
            }
        }
        Ok(None)
    };
    std::iter::from_fn(move || next().transpose())
}

/// Reads a file of any text, with or without numbers, as one or more columns of equal length.
pub fn read_columns(path: &Path) -> Result<Vec<Vec<String>>, TableError> {
    let file = TextFile::open(path)?;
    let width_under = |delimiter| file.sample(delimiter).iter().map(|row| row.fields.len()).min();
    let delimiter = b"\t;,".iter().copied().find(|&it| width_under(it) > Some(1)).unwrap_or(b'\t');
    let filled = file.sample(delimiter).iter().map(|row| filled_width(&row.fields)).max();
    let mut columns = vec![Vec::new(); filled.unwrap_or(0).max(1)];
    for record in file.records(delimiter) {
        let record = record?;
        let mut fields = Vec::from_iter(record.fields(delimiter));
        // R writes no heading over the rows' names.
        if columns[0].is_empty() && fields.len() + 1 == columns.len() {
            fields.insert(0, "".into());
        }
        for (index, column) in columns.iter_mut().enumerate() {
            column.push(field(&fields, index).trim().to_owned());
        }
    }
    Ok(columns)
}

/// A row's field, which is empty if the row ends before it.
pub fn field(row: &[impl AsRef<str>], column: usize) -> &str {
    row.get(column).map_or("", AsRef::as_ref)
}

/// The number of fields up to the last that is not empty.
pub fn filled_width(row: &[impl AsRef<str>]) -> usize {
    row.iter().rposition(|field| !field.as_ref().is_empty()).map_or(0, |last| last + 1)
}

pub fn has_number(row: &[impl AsRef<str>]) -> bool {
    row.iter().any(|field| is_number(field.as_ref()))
}

/// The start of some fields, for a message.
pub fn excerpt(row: &[impl AsRef<str>]) -> String {
    let fields = row[..filled_width(row)].iter().take(QUOTED_CHARACTERS).map(AsRef::as_ref);
    Vec::from_iter(fields).join(" ").trim_start().chars().take(QUOTED_CHARACTERS).collect()
}
