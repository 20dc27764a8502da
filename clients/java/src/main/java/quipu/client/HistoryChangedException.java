package quipu.client;

import quipu.v1.Failure;

/** The checkpoint is not from this store's history. Rebuild whatever was built up to it. */
public final class HistoryChangedException extends QuipuException {
  private static final long serialVersionUID = 1;

  HistoryChangedException(Failure failure) {
    super(failure, null);
  }
}
