//! The `facespan` command.

mod backup;
mod client;
mod demo;
mod detect;
mod enroll;
mod eval;
mod export;
mod files;
mod health;
mod identify;
mod key;
mod keys;
mod model;
mod network;
mod output;
mod rebuild;
mod serve;
mod video;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const NO_MATCH: u8 = 1;
/// Also what clap exits with on a usage error.
const ERROR: u8 = 2;

/// Face recognition from sets of images under varied light.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  facespan demo
  facespan serve
  facespan enroll --gallery lab --aligned alice faces/alice/
  facespan identify --gallery lab door-1.png door-2.png

Exit codes: 0 success or a match, 1 no match, 2 error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Serve(serve::Serve),
    #[command(alias = "enrol")]
    Enroll(enroll::Enroll),
    Identify(identify::Identify),
    Eval(eval::Eval),
    Detect(detect::Detect),
    Rebuild(rebuild::Rebuild),
    Export(export::Export),
    Import(export::Import),
    Backup(backup::Backup),
    Restore(backup::Restore),
    Keys(keys::Keys),
    Health(health::Health),
}

/// Runs the command that the process was started with.
pub async fn run() -> ExitCode {
    let succeeded = |()| ExitCode::SUCCESS;
    let outcome = match Cli::parse().command {
        Command::Demo(demo) => demo.run().await.map(succeeded),
        Command::Serve(serve) => serve.run().await.map(succeeded),
        Command::Enroll(enroll) => enroll.run().await.map(succeeded),
        Command::Identify(identify) => identify.run().await,
        Command::Eval(eval) => eval.run().await.map(succeeded),
        Command::Detect(detect) => detect.run().await,
        Command::Rebuild(rebuild) => rebuild.run().await.map(succeeded),
        Command::Export(export) => export.run().await.map(succeeded),
        Command::Import(import) => import.run().await.map(succeeded),
        Command::Backup(backup) => backup.run().await.map(succeeded),
        Command::Restore(restore) => restore.run().await.map(succeeded),
        Command::Keys(keys) => keys.run().await.map(succeeded),
        Command::Health(health) => health.run().await.map(succeeded),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(ERROR)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_flag_is_also_a_variable_and_every_command_has_examples() {
        let cli = Cli::command();
        cli.clone().debug_assert();
        for command in cli.get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string);
            assert!(help.is_some_and(|help| help.contains("Examples:")), "{command}");
            for argument in command.get_arguments() {
                if let Some(flag) = argument.get_long() {
                    let variable = format!("FACESPAN_{}", flag.to_uppercase().replace('-', "_"));
                    assert_eq!(argument.get_env(), Some(variable.as_ref()));
                }
            }
        }
    }
}
