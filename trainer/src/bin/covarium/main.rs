//! The `covarium` command: its flags and what it prints. No other code knows a flag's name.

mod advice;
mod cluster;
mod enrol;
mod export;
mod failure;
mod flags;
mod inspect;
mod measure;
mod outcomes;
mod peek;
mod predict;
mod printing;
mod terminal;
mod train;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::failure::Failure;

/// Image classification for microcontroller cameras
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples, with the pictures of each class in pictures/CLASS/:
  covarium train pictures -o model.cova --report report.html
  covarium predict model.cova new.jpg
  covarium export model.cova -o model.h --camera rgb565be:320x240

The exit code is 0 for success, 1 for a failure and 2 for wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the results as JSON, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model to a folder that has a sub-folder of pictures for each class
    Train(train::Train),
    /// Measure a way of training by cross-validation
    Cv(measure::Cv),
    /// Measure a model on a folder that has a sub-folder of pictures for each class
    Eval(measure::Eval),
    /// Classify pictures: path, label, confidence, whether known, and novelty
    Predict(predict::Predict),
    /// Teach a model a new class, or more examples of one that it has, without retraining
    #[command(alias = "enroll")]
    Enrol(enrol::Enrol),
    /// Drop what was enrolled under a name
    Forget(enrol::Forget),
    /// Show a model's classes, the memory and cycles that it needs, and whether it keeps up
    Inspect(inspect::Inspect),
    /// Sort unlabelled pictures, or the rows of a table, into groups
    Cluster(Box<cluster::Cluster>),
    /// Write a model as a C header or a Rust module, with its workspace's size and its classes
    Export(export::Export),
    /// Draw a sensor's raw dump under every pixel format, to see which one is right
    Peek(peek::Peek),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Example:\n  covarium completions bash > covarium.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    run(command, json).unwrap_or_else(|failure| failure.report())
}

fn run(command: Command, json: bool) -> Result<ExitCode, Failure> {
    match command {
        Command::Train(command) => command.run(json),
        Command::Cv(command) => command.run(json),
        Command::Eval(command) => command.run(json),
        Command::Predict(command) => return command.run(json),
        Command::Enrol(command) => command.run(json),
        Command::Forget(command) => command.run(json),
        Command::Inspect(command) => command.run(json),
        Command::Cluster(command) => command.run(json),
        Command::Export(command) => command.run(json),
        Command::Peek(command) => command.run(json),
        Command::Completions { shell } => print_completions(shell),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // `generate` panics if it cannot write, so it writes to memory and not to standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "covarium", &mut script);
    Ok(io::stdout().write_all(&script).map_err(printing::on_stdout)?)
}
