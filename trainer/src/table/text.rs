//! CSV, TSV and the like.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use covarium_cluster::{MAX_MAGNITUDE, Points};
use csv::{ByteRecord, ReaderBuilder, Terminator};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use super::layout::{Cells, Layout, cell, filled_width};
use super::number::{is_missing, is_number};
use super::{Decimal, Table, TableOptions};
use crate::limits::{MAX_COLUMNS, MAX_TEXT_VALUES};

/// In the order in which they are tried. A comma may be a decimal mark, and a space part of a name.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// The layout is taken from this much of the start: enough for a few of the widest rows.
const SAMPLE_BYTES: u64 = 8 << 20;
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 50_000;
/// Cells that are parsed together, while the next are read.
const BATCH_CELLS: usize = 1 << 17;

fn open(path: &Path) -> Result<impl Read + Send, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).build(file))
}

/// The lines that are not blank.
pub fn lines(path: &Path) -> Result<Vec<String>, String> {
    let lines = BufReader::new(open(path)?)
        .split(b'\n')
        .map(|line| Ok(String::from_utf8_lossy(&line?).trim().to_owned()));
    lines
        .filter(|line| !line.as_ref().is_ok_and(String::is_empty))
        .collect::<std::io::Result<_>>()
        .map_err(|error| error.to_string())
}

/// A record that is not blank, and the line on which it ends.
type Numbered = (u64, ByteRecord);

/// `end` ends a line. Any carriage return before it is trimmed with the cell's other space.
fn records(
    source: impl Read + Send,
    delimiter: u8,
    end: u8,
) -> impl Iterator<Item = csv::Result<Numbered>> + Send {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).terminator(Terminator::Any(end));
    let mut reader = builder.from_reader(source.chain(Cursor::new([end])));
    let next = move || {
        let mut record = ByteRecord::new();
        let is_there = reader.read_byte_record(&mut record);
        let line =
            if end == b'\n' { reader.position().line() - 1 } else { reader.position().record() };
        is_there.map(|is_there| is_there.then_some((line, record))).transpose()
    };
    std::iter::from_fn(next).filter(|record| {
        !record.as_ref().is_ok_and(|(_, record)| record.as_slice().trim_ascii().is_empty())
    })
}

fn line_end(start: &[u8]) -> u8 {
    if start.contains(&b'\n') { b'\n' } else { b'\r' }
}

/// Runs of spaces, as in aligned columns, are one delimiter.
fn cells(record: &ByteRecord, delimiter: u8) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let kept = record.iter().filter(move |cell| delimiter != b' ' || !cell.trim_ascii().is_empty());
    kept.map(|cell| String::from_utf8_lossy(cell))
}

/// The first rows that are not blank, each cut just past the limit.
fn sample(start: &[u8], delimiter: u8) -> Vec<Cells> {
    let rows =
        records(start, delimiter, line_end(start)).map_while(Result::ok).map(|(_, record)| {
            Vec::from_iter(
                cells(&record, delimiter).take(MAX_COLUMNS + 1).map(|cell| cell.trim().to_owned()),
            )
        });
    let mut taken = 0;
    let rows = rows.take(SAMPLE_ROWS).enumerate();
    rows.take_while(|(index, row)| {
        taken += row.len();
        *index < 12 || taken < SAMPLE_CELLS
    })
    .map(|(_, row)| row)
    .collect()
}

/// The first that splits most rows with numbers, and leaves numbers. One column has none.
fn delimiter(start: &[u8]) -> u8 {
    let splits = |&delimiter: &u8| {
        let rows = sample(start, delimiter);
        let with_digits = rows.iter().filter(|row| {
            row.iter().any(|cell| cell.contains(|character: char| character.is_ascii_digit()))
        });
        let split =
            rows.iter().filter(|row| row.len() > 1 && row.iter().any(|cell| is_number(cell)));
        2 * split.count() >= with_digits.count().max(1)
    };
    let is_clean = |delimiter: u8| {
        let rows = sample(start, delimiter);
        2 * rows
            .iter()
            .filter(|row| row.len() > 1 && row.iter().all(|cell| is_number(cell)))
            .count()
            > rows.len()
    };
    match DELIMITERS.into_iter().find(splits) {
        // Decimal commas between spaces.
        Some(b',') if !is_clean(b',') && is_clean(b' ') => b' ',
        found => found.unwrap_or(b'\t'),
    }
}

pub fn read(path: &Path, options: &TableOptions, labels: Option<&str>) -> Result<Table, String> {
    let (mut source, mut start, mut notes) = (open(path)?, Vec::new(), Vec::new());
    source
        .by_ref()
        .take(SAMPLE_BYTES)
        .read_to_end(&mut start)
        .map_err(|error| error.to_string())?;
    if start.contains(&0) {
        return Err(
            "this is not text. Save a spreadsheet as CSV, and an array with numpy.save".into()
        );
    }
    let is_cut = start.len() as u64 == SAMPLE_BYTES;
    let whole =
        &start[..start.iter().rposition(|&byte| is_cut && byte == b'\n').unwrap_or(start.len())];
    let delimiter = delimiter(whole);
    let rows = sample(whole, delimiter);
    let layout = Layout::new(&rows, options, labels, &mut notes)?;
    let is_one_number = |row: &Cells| Decimal::Comma.parse(&row.join(",")).is_some();
    if (delimiter, layout.width, layout.heading(0)) == (b',', 2, None)
        && rows[layout.preamble.len()..].iter().all(is_one_number)
    {
        if !layout.preamble.is_empty() && options.decimal != Some(Decimal::Point) {
            return Err("one heading stands over what may be two columns, or one with decimal commas. Add a second heading, or write decimal points".into());
        }
        notes.push(
            "these are read as two columns. If they are one with decimal commas, write points"
                .into(),
        );
    }
    let numbers = rows[layout.preamble.len()..]
        .iter()
        .flat_map(|row| layout.numbers.iter().filter_map(|&column| row.get(column)));
    let decimal =
        options.decimal.map_or_else(|| Decimal::of(numbers.map(String::as_str), delimiter), Ok);
    let decimal = decimal.map_err(|cell| format!("{cell:?} may have a decimal mark or a thousands mark: give --decimal point or --decimal comma"))?;

    let mut reader = Reader {
        layout: &layout,
        delimiter,
        decimal,
        values: Vec::new(),
        ids: Vec::new(),
        classes: Vec::new(),
        notes,
    };
    let end = line_end(&start);
    let mut records =
        records(Cursor::new(start).chain(source), delimiter, end).skip(layout.preamble.len());
    let mut next_batch = || {
        records
            .by_ref()
            .take((BATCH_CELLS / layout.width).max(1))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| error.to_string())
    };
    let mut batch = next_batch()?;
    while !batch.is_empty() {
        let (next, added) = rayon::join(&mut next_batch, || reader.add(&batch));
        batch = added.and(next)?;
    }
    let Reader { values, ids, classes, notes, .. } = reader;
    Ok(Table {
        rows: Box::new(Points::new(values, layout.numbers.len())),
        headings: layout.headings(),
        ids: layout.id.map(|_| ids),
        classes: layout.class.map(|_| classes),
        notes,
    })
}

struct Reader<'a> {
    layout: &'a Layout,
    delimiter: u8,
    decimal: Decimal,
    values: Vec<f32>,
    ids: Vec<String>,
    classes: Vec<String>,
    notes: Vec<String>,
}

enum Row {
    Data { values: Vec<f32>, id: Option<String>, class: Option<String> },
    LeftOut(String),
}

impl Reader<'_> {
    fn add(&mut self, records: &[Numbered]) -> Result<(), String> {
        for row in records.par_iter().map(|record| self.parse(record)).collect::<Vec<_>>() {
            match row? {
                Row::Data { values, id, class } => {
                    self.values.extend(values);
                    self.ids.extend(id);
                    self.classes.extend(class);
                }
                Row::LeftOut(note) => self.notes.push(note),
            }
        }
        if self.values.len() > MAX_TEXT_VALUES {
            Err(format!(
                "it has over {MAX_TEXT_VALUES} numbers; save it as .npy, which may have any number"
            ))
        } else {
            Ok(())
        }
    }

    fn parse(&self, (row, record): &Numbered) -> Result<Row, String> {
        let (layout, untrimmed) = (self.layout, Vec::from_iter(cells(record, self.delimiter)));
        let cells = Vec::from_iter(untrimmed.iter().map(|cell| cell.trim()));
        let (cell, filled) = (|column: usize| cell(&cells, column), filled_width(&cells));
        let swallows_rows = |text: &&&str| {
            text.contains(['\n', '\r'])
                && text.bytes().filter(|&byte| byte == self.delimiter).count() + 1 >= layout.width
        };
        if let Some(text) = cells.iter().find(swallows_rows) {
            return Err(format!(
                "the quote before {:?} is not closed on its line",
                text.lines().next().unwrap_or(text)
            ));
        } else if layout.is_remark(&cells) {
            return Ok(Row::LeftOut(format!("row {row} is not data, and is left out")));
        } else if let Some(&column) = layout.blank.iter().find(|&&column| !cell(column).is_empty())
        {
            return Err(format!(
                "{} is empty in the first rows and not in row {row}. Fill it in, or --ignore it",
                layout.name(column)
            ));
        } else if filled > layout.width {
            return Err(format!(
                "row {row} has {filled} cells and the table {} columns. Is a decimal comma or a name with a comma not in quotes?",
                layout.width
            ));
        }
        let value = |&column: &usize| {
            let number = self
                .decimal
                .parse(cell(column))
                .filter(|number| number.abs() <= MAX_MAGNITUDE.into());
            number.map(|number| number as f32).ok_or_else(|| {
                format!("row {row}, {}: {}", layout.name(column), self.fault(cell(column)))
            })
        };
        let text = |column: Option<usize>| column.map(|column| cell(column).to_owned());
        Ok(Row::Data {
            values: layout.numbers.iter().map(value).collect::<Result<_, _>>()?,
            id: text(layout.id),
            class: text(layout.class),
        })
    }

    fn fault(&self, cell: &str) -> String {
        let shown = String::from_iter(cell.chars().take(40));
        if cell.is_empty() || is_missing(cell) {
            format!(
                "the value is missing or not finite ({shown:?}). Fill it in, delete the row, or --ignore the column"
            )
        } else if self.decimal.parse(cell).is_some() {
            format!("{shown} is past the limit of ±{MAX_MAGNITUDE:e}")
        } else if is_number(cell) {
            format!(
                "{shown:?} has another decimal mark than the rest; if they are wrong, give --decimal"
            )
        } else {
            format!("{shown:?} is not a plain number. Correct it, or --ignore the column")
        }
    }
}
