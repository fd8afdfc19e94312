//! Telling a frame that was printed as text from a frame's own bytes.
//!
//! Printable bytes prove nothing, as a dim frame with levels from 32 to 126 has only those. But a
//! sensor's levels are spread without gaps, whereas text uses a few separate ranges.

/// Every pixel format repeats its channels after this many bytes.
const CHANNEL_PERIOD: usize = 12;
/// A serial log may start with noise, from a boot loader at another baud rate.
const MAX_UNPRINTABLE_SHARE: f32 = 0.01;
/// The characters that may stand between the numbers on one line.
const SEPARATORS: &[u8] = b" \t,x[]{}()";
/// With fewer different characters than these, a line may be a drawn test pattern.
const MIN_NUMBER_CHARACTERS: usize = 6;
const MIN_BASE64_CHARACTERS: usize = 16;

/// Whether the start of a file is text: hexadecimal or decimal numbers, base64, source or a log.
pub fn is_text(bytes: &[u8]) -> bool {
    is_lines_of_text(bytes) || is_one_encoded_line(bytes.trim_ascii())
}

fn is_lines_of_text(bytes: &[u8]) -> bool {
    let count = |is_counted: fn(&u8) -> bool| bytes.iter().filter(|byte| is_counted(byte)).count();
    let line_ends = count(|&byte| byte == b'\n' || byte == b'\r');
    // Logs use the escape character for colours.
    let unprintable = count(|&byte| !(byte.is_ascii_graphic() || b" \t\r\n\x1b".contains(&byte)));
    // A dark frame with the levels of line ends (10 and 13) would have the levels just above too.
    let just_above_line_ends = count(|byte| (14..27).contains(byte));
    line_ends > 1
        && count(u8::is_ascii_alphanumeric) > bytes.len() / 3
        && just_above_line_ends < line_ends
        && distinct_characters(bytes) >= MIN_NUMBER_CHARACTERS
        && unprintable as f32 <= MAX_UNPRINTABLE_SHARE * bytes.len() as f32
}

/// Whether the bytes are a single line of numbers or of base64.
fn is_one_encoded_line(line: &[u8]) -> bool {
    let is_numbers = line.iter().all(|byte| byte.is_ascii_hexdigit() || SEPARATORS.contains(byte));
    let is_base64 = line.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
    let min_characters = match (is_numbers, is_base64) {
        (true, _) => MIN_NUMBER_CHARACTERS,
        (false, true) => MIN_BASE64_CHARACTERS,
        (false, false) => return false,
    };
    let is_list = line.contains(&b',') || line.contains(&b' ');
    distinct_characters(line) >= min_characters && (is_list || has_mixed_channel(line))
}

/// The number of different ASCII characters.
fn distinct_characters(bytes: &[u8]) -> usize {
    (0..=127).filter(|character| bytes.contains(character)).count()
}

/// Whether the bytes, taken for pixels, have a channel that jumps between digits, capitals, small
/// letters and other characters. In a frame of one colour, red may always look like a digit and
/// green like a letter.
fn has_mixed_channel(bytes: &[u8]) -> bool {
    let kind =
        |byte: &u8| [byte.is_ascii_digit(), byte.is_ascii_uppercase(), byte.is_ascii_lowercase()];
    bytes.iter().zip(bytes.iter().skip(CHANNEL_PERIOD)).any(|(a, b)| kind(a) != kind(b))
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::is_text;

    /// Pixels of one colour, with noise that reaches `noise` levels either way.
    fn frame(colour: &[u8], noise: i8, rng: &mut ChaCha8Rng) -> Vec<u8> {
        let mut noisy = |level: &u8| level.saturating_add_signed(rng.random_range(-noise..=noise));
        colour.iter().cycle().take(3072).map(&mut noisy).collect()
    }

    #[test]
    fn a_frame_is_text_in_every_printed_form() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for level in [12, 100, 200] {
            let pixels = frame(&[level], 12, &mut rng);
            let print = |pixel: fn(&u8) -> String| String::from_iter(pixels.iter().map(pixel));
            for text in [
                print(|level| format!("{level:02X}")),
                print(|level| format!("{level:02x} ")) + "\r\n",
                print(|level| format!("{level},")),
                print(|level| format!("{level}\r\n")),
                format!(
                    "const char frame[] = {{\n{}\n}};\n",
                    print(|byte| format!("{byte:#04x}, "))
                ),
                format!("\u{fffd}\x1b[0;32mI (31) boot\n{}\n", print(|byte| format!("{byte:02x}"))),
                BASE64_STANDARD.encode(&pixels),
            ] {
                assert!(is_text(text.as_bytes()), "{}", &text[..40]);
            }
        }
    }

    #[test]
    fn no_dim_or_flat_frame_is_text() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for level in 0..=140 {
            for noise in [0, 1, 2, 4, 8, 20, 45] {
                for colour in [&[level][..], &[level, 68], &[52, level, 100]] {
                    assert!(!is_text(&frame(colour, noise, &mut rng)), "{colour:?} {noise}");
                }
            }
        }
    }
}
