//! Splitting a text file into rows of fields.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, StringRecord, Terminator};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::number::is_number;
use crate::base::error::TableError;
use crate::base::limits::MAX_TEXT_BYTES;

/// The layout is found from this much of the file's start: enough for a few of the widest rows.
const START_BYTES: u64 = 8 << 20;
/// The most characters of a row or a field that a message quotes.
const QUOTED_CHARACTERS: usize = 40;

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
        rest.by_ref().take(START_BYTES).read_to_end(&mut start)?;
        if start.contains(&0) { Err(TableError::NotText) } else { Ok(Self { start, rest }) }
    }

    /// The first 1,000 rows, or as few as 12 if they are wide.
    pub fn first_records(&self, delimiter: u8) -> Vec<Record> {
        let is_cut = self.start.len() as u64 == START_BYTES;
        let last_break = self.start.iter().rposition(|&byte| byte == b'\n').filter(|_| is_cut);
        let whole_lines = &self.start[..last_break.unwrap_or(self.start.len())];
        let records = records(whole_lines, delimiter, self.line_end()).map_while(Result::ok);
        let mut field_count = 0;
        let wanted = records.take(1000).enumerate().take_while(|(index, record)| {
            field_count += record.row().fields.len();
            *index < 12 || field_count < 50_000
        });
        wanted.map(|(_, record)| record).collect()
    }

    pub fn all_records(self, delimiter: u8) -> impl Iterator<Item = io::Result<Record>> + Send {
        let line_end = self.line_end();
        records(Cursor::new(self.start).chain(self.rest), delimiter, line_end)
    }

    fn line_end(&self) -> u8 {
        if self.start.contains(&b'\n') { b'\n' } else { b'\r' }
    }
}

/// The rows that are not blank. A carriage return before `line_end` is later trimmed as space.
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
                let text = StringRecord::from_byte_record_lossy(bytes);
                return Ok(Some(Record { line, delimiter, text }));
            }
        }
        Ok(None)
    };
    std::iter::from_fn(move || next().transpose())
}

/// Owns the text of a [`Row`].
pub struct Record {
    line: u64,
    delimiter: u8,
    text: StringRecord,
}

impl Record {
    pub fn row(&self) -> Row<'_> {
        // A run of spaces, as between aligned columns, is one delimiter.
        let is_field = |field: &&str| self.delimiter != b' ' || !field.is_empty();
        let mut fields = Vec::with_capacity(self.text.len());
        fields.extend(self.text.iter().map(str::trim).filter(is_field));
        Row { line: self.line, delimiter: self.delimiter, fields }
    }
}

#[derive(Clone)]
pub struct Row<'a> {
    /// The line on which the row ends, counted from 1.
    pub line: u64,
    pub delimiter: u8,
    pub fields: Vec<&'a str>,
}

impl<'a> Row<'a> {
    /// A field, which is empty if the row ends before it.
    pub fn field(&self, column: usize) -> &'a str {
        self.fields.get(column).unwrap_or(&"")
    }

    /// The number of fields up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn has_number(&self) -> bool {
        self.fields.iter().any(|field| is_number(field))
    }

    pub fn excerpt(&self) -> String {
        excerpt(&self.fields.join(" "))
    }
}

/// The start of some text, for a message.
pub fn excerpt(text: &str) -> String {
    text.trim().chars().take(QUOTED_CHARACTERS).collect()
}
