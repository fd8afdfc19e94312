//! Why a command failed, and the exit code that says so.

use std::io;
use std::process::ExitCode;

use covarium::Error;

use crate::advice;
use crate::terminal::tell;

/// The exit code for wrong usage, as clap has it.
const USAGE: u8 = 2;

pub enum Failure {
    /// The flags make no sense together.
    Usage(String),
    Library(Error),
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// Prints the message, and gives the exit code.
    pub fn report(&self) -> ExitCode {
        let (message, code) = match self {
            // The reader has all that it wants, as `head` does.
            Self::Library(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Usage(message) => (message.clone(), ExitCode::from(USAGE)),
            Self::Library(error) if is_wrong_usage(error) => (advice::message(error), USAGE.into()),
            Self::Library(error) => (advice::message(error), ExitCode::FAILURE),
        };
        tell(&format!("error: {message}"));
        code
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Library(error.into())
    }
}

fn is_wrong_usage(error: &Error) -> bool {
    matches!(
        error,
        Error::Option(_)
            | Error::NotAFile { .. }
            | Error::ModelIsFolder { .. }
            | Error::CopyDestination { .. }
            | Error::TooManyFolds { .. }
            | Error::Label(_)
            | Error::KeptDescriptor(_)
    )
}
