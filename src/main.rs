//! The `docsort` command.

// Reading and tokenising allocate from every thread, where this is markedly quicker than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    docsort::read::serve_if_worker();
    docsort::command_line()
}
