//! Wiping the unused middle of SQLite's b-tree pages (<https://www.sqlite.org/fileformat2.html>).
//!
//! `secure_delete` zeroes a row where it lies, but rebalancing a tree leaves older copies of rows in the
//! unallocated space of pages. SQLite clears those only by rewriting the whole file. Every changed page
//! passes through the log, so wiping the logged pages at each checkpoint keeps the file free of them.
//! SQLite never reads that space, so a reader or a crash in the middle of a wipe comes to no harm.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

const LOG_HEADER: u64 = 32;
const FRAME_HEADER: u64 = 24;

/// Wipes the pages that `log` holds. Nothing may write to the database meanwhile.
pub fn wipe_logged(main: &File, log: &Path) -> io::Result<()> {
    let log = File::open(log)?;
    let frame_size = FRAME_HEADER + page_size(main)?;
    let frames = log.metadata()?.len().saturating_sub(LOG_HEADER) / frame_size;
    let page_of = |frame| {
        let mut number = [0; 4];
        read_at(&log, LOG_HEADER + frame * frame_size, &mut number)?;
        Ok(u64::from(u32::from_be_bytes(number)))
    };
    wipe(main, (0..frames).map(page_of).collect::<io::Result<BTreeSet<_>>>()?)
}

pub fn wipe_all(main: &File) -> io::Result<()> {
    wipe(main, 1..=main.metadata()?.len() / page_size(main)?)
}

fn wipe(mut main: &File, numbers: impl IntoIterator<Item = u64>) -> io::Result<()> {
    let size = page_size(main)?;
    // Page 1 holds only the schema. A frame that was never committed can name a page past the end.
    let existing = 2..=main.metadata()?.len() / size;
    let (mut page, mut changed) = (vec![0; size as usize], false);
    for number in numbers.into_iter().filter(|number| existing.contains(number)) {
        let start = (number - 1) * size;
        read_at(main, start, &mut page)?;
        if let Some(gap) = unallocated(&page).filter(|gap| page[gap.clone()].iter().any(|&byte| byte != 0)) {
            main.seek(SeekFrom::Start(start + gap.start as u64))?;
            main.write_all(&vec![0; gap.len()])?;
            changed = true;
        }
    }
    if changed { main.sync_data() } else { Ok(()) }
}

/// The space between a b-tree page's cell pointers and its cells.
///
/// Any other page starts with zeros or with a page number, whose first byte is 0 or 1 below 2^25 pages.
fn unallocated(page: &[u8]) -> Option<Range<usize>> {
    let header = match page[0] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let number_at = |at: usize| usize::from(u16::from_be_bytes([page[at], page[at + 1]]));
    let cells_start = if number_at(5) == 0 { 1 << 16 } else { number_at(5) };
    let gap = header + 2 * number_at(3)..cells_start;
    page.get(gap.clone()).map(|_| gap)
}

fn page_size(main: &File) -> io::Result<u64> {
    let mut size = [0; 2];
    read_at(main, 16, &mut size)?;
    match u16::from_be_bytes(size) {
        1 => Ok(1 << 16),
        size @ 512.. => Ok(size.into()),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

fn read_at(mut file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}
