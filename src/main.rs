/// Matching allocates many short-lived buffers, which the system's allocator would return to the kernel each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> std::process::ExitCode {
    facespan::cli::run().await
}
