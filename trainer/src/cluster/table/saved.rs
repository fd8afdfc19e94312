//! Fitted clusterings on disk.

use std::path::Path;

use covarium_cluster::Clustering;

use crate::base::error::Error;
use crate::base::error::TableError;
use crate::io::{input, output};

const KIND: output::FileKind =
    output::FileKind { name: "a clustering", recognises: Clustering::is_saved };

/// Refuses to replace a file that is not a saved clustering.
pub fn check_destination(path: &Path) -> Result<(), Error> {
    KIND.check_destination(path)
}

/// Writes a clustering atomically.
pub fn write_clustering(path: &Path, clustering: &Clustering) -> Result<(), Error> {
    let bytes = clustering.to_bytes();
    input::check_length(path, bytes.len() as u64)?;
    KIND.write(path, &bytes)
}

/// Reads and checks a saved clustering.
pub fn read_clustering(path: &Path) -> Result<Clustering, Error> {
    let bytes = input::read_if(path, Clustering::is_saved)?;
    Clustering::from_bytes(&bytes).map_err(|error| TableError::from(error).in_file(path))
}

/// Refuses a table whose headings are not those that a clustering was fitted to.
pub fn check_headings(clustering: &Clustering, headings: &[String]) -> Result<(), TableError> {
    // A stored clustering may hold the `#` of a commented header, alone or before a heading.
    let bare = |heading: &'_ String| heading.trim_start_matches(['#', ' ']).to_owned();
    let fitted = clustering.columns.iter().skip_while(|heading| *heading == "#").map(bare);
    let given = headings.iter().skip_while(|heading| *heading == "#").map(bare);
    match fitted.zip(given).find(|(fitted, given)| fitted != given) {
        Some((fitted, given)) => Err(TableError::NotTheFittedColumn { given, fitted }),
        None => Ok(()),
    }
}

/// What a clustering subtracts from each column, and then multiplies it by. The list is empty if
/// the clustering takes rows as they are.
pub fn scaling_of(clustering: &Clustering) -> Vec<(f32, f32)> {
    Stored::of(clustering).scaling
}

/// The same clustering behind another scaling, which has an entry for each column.
pub fn replace_scaling(
    clustering: &Clustering,
    scaling: Vec<(f32, f32)>,
) -> Result<Clustering, TableError> {
    let stored = Stored { scaling, ..Stored::of(clustering) };
    let mut replaced = Clustering::from_bytes(&stored.to_bytes())?;
    replaced.columns.clone_from(&clustering.columns);
    Ok(replaced)
}

/// A clustering's bytes, split around the scaling, which [`Clustering`] shows in no other way.
/// `docs/model-format.md` specifies them.
struct Stored {
    magic: Vec<u8>,
    /// The version, and an empty list of columns.
    before: Vec<u8>,
    scaling: Vec<(f32, f32)>,
    after: Vec<u8>,
}

impl Stored {
    fn of(clustering: &Clustering) -> Self {
        let mut unnamed = clustering.clone();
        unnamed.columns.clear();
        let bytes = unnamed.to_bytes();
        let (start, rest) = bytes.split_at(11);
        // A list's length has seven bits a byte, lowest first. A set top bit means that more follow.
        let (length, rest) = rest.split_at(1 + rest.iter().take_while(|&&it| it >= 0x80).count());
        let count = length.iter().rfold(0, |count, &byte| count << 7 | usize::from(byte & 0x7F));
        let (pairs, after) = rest.split_at(8 * count);
        let floats = Vec::from_iter(pairs.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        Self {
            magic: start[..4].to_vec(),
            before: start[8..].to_vec(),
            scaling: floats.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect(),
            after: after.to_vec(),
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut checked = self.before.clone();
        let mut count = self.scaling.len();
        while count >= 0x80 {
            checked.push(count as u8 | 0x80);
            count >>= 7;
        }
        checked.push(count as u8);
        let floats = self.scaling.iter().flat_map(|&(origin, factor)| [origin, factor]);
        checked.extend(floats.flat_map(f32::to_le_bytes));
        checked.extend(&self.after);
        [&self.magic[..], &crc32(&checked).to_le_bytes(), &checked].concat()
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

#[cfg(test)]
mod tests {
    use covarium_cluster::{Options, Points, fit};

    use super::*;

    #[test]
    fn a_replaced_scaling_is_applied_to_new_rows() {
        for width in [1, 200] {
            let rows_of =
                |values: [f32; 2]| Points::new(values.map(|it| vec![it; width]).concat(), width);
            let fitted = fit(&rows_of([0.0, 10.0]), 2, &Options::default()).unwrap();
            assert_eq!(scaling_of(&fitted.clustering), []);

            let scaling = vec![(1000.0, 2.0); width];
            let moved = replace_scaling(&fitted.clustering, scaling.clone()).unwrap();
            assert_eq!(scaling_of(&moved), scaling);
            assert_eq!(moved.assign(&rows_of([1002.0, 1003.0])).unwrap(), fitted.labels);
        }
    }
}
