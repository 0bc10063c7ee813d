#[tokio::main]
async fn main() -> std::process::ExitCode {
    facespan::cli::run().await
}
