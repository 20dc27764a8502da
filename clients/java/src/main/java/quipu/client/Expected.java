package quipu.client;

import quipu.v1.StreamAppend;

/** What an append expects of its stream. */
public sealed interface Expected {
  /** Expects the stream to have no events yet. */
  static Expected noEvents() {
    return new Version(0);
  }

  /** Accepts whatever version the stream has. */
  static Expected any() {
    return new Any();
  }

  /** Expects the stream to be at exactly this version. */
  static Expected version(long version) {
    return new Version(version);
  }

  /** Starts a stream's part of an {@code AppendRequest}, with this expectation. */
  default StreamAppend.Builder of(String stream) {
    var part = StreamAppend.newBuilder().setStream(stream);
    return this instanceof Version exact
        ? part.setExpectedVersion(exact.version())
        : part.setAnyVersion(true);
  }

  /** See {@link Expected#version(long)}. */
  record Version(long version) implements Expected {
    public Version {
      if (version < 0) {
        throw new IllegalArgumentException(
            "a version cannot be negative; is Expected.any() meant?");
      }
    }
  }

  /** See {@link Expected#any()}. */
  record Any() implements Expected {}
}
