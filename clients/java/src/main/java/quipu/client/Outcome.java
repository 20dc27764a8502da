package quipu.client;

/**
 * What a command did.
 *
 * @param version the stream's version afterwards
 * @param position that of the command's last event; 0 if it had none
 * @param duplicate whether the command had been stored before, so that this is its first answer
 */
public record Outcome(long version, long position, boolean duplicate) {}
