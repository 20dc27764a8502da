package quipu.client;

/** A stream's state at a version. */
public record Loaded<S>(S state, long version) {}
