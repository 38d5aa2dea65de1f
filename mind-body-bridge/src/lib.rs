//! The bridge's shell: gRPC to minds and to the world.
