//! The `troupe` binary. Its code is in a library, so that tests can use it without compiling it again.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    troupe::main(std::env::args_os()).into()
}
