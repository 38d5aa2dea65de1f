//! The world's shell: gRPC, journal and telnet.
