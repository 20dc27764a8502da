package quipu.client;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Items that come from the server as they are asked for, and can be gone through once. One thread
 * iterates, and any may close. Closing cancels the call; so does garbage collection, eventually.
 */
public abstract class Cursor<T> implements Iterable<T>, AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Cleaner.Cleanable cancel;
  private final Items items = new Items();
  private volatile boolean closed;

  /** {@code cancel} must not refer to the cursor. */
  Cursor(Runnable cancel) {
    this.cancel = CLEANER.register(this, cancel);
  }

  /** Waits for the next items, which may be none. Returns null at the end. */
  abstract List<T> fetch();

  /** Throws if an item must not be handed over. */
  void check(T item) {}

  /** Whether closing is the normal end. Otherwise it must not pass for the end of the items. */
  boolean endsByClosing() {
    return false;
  }

  @Override
  public final Iterator<T> iterator() {
    return items;
  }

  /** Returns the remaining items. Closing the stream closes the cursor. */
  public final Stream<T> stream() {
    var source =
        Spliterators.spliteratorUnknownSize(items, Spliterator.ORDERED | Spliterator.NONNULL);
    return StreamSupport.stream(source, false).onClose(this::close);
  }

  /** Returns the remaining items, and closes the cursor. */
  public final List<T> toList() {
    try (Stream<T> all = stream()) {
      return all.toList();
    }
  }

  @Override
  public final void close() {
    closed = true;
    cancel.clean();
  }

  private final class Items implements Iterator<T> {
    private Iterator<T> batch = Collections.emptyIterator();
    private boolean ended;
    private RuntimeException failure;

    @Override
    public boolean hasNext() {
      // A failure is final, so that catching it cannot skip an item.
      if (failure != null) {
        throw failure;
      }
      while (!ended && (closed || !batch.hasNext())) {
        refill();
      }
      return !ended;
    }

    @Override
    public T next() {
      if (failure != null || ended || !batch.hasNext()) {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
      }
      T item = batch.next();
      try {
        check(item);
      } catch (RuntimeException e) {
        throw fail(e);
      }
      return item;
    }

    private void refill() {
      try {
        if (closed && !endsByClosing()) {
          throw QuipuException.cancelled("the cursor is closed");
        }
        List<T> fetched = closed ? null : fetch();
        if (fetched == null) {
          ended = true;
          close();
        } else {
          batch = fetched.iterator();
        }
      } catch (RuntimeException e) {
        throw fail(e);
      } finally {
        Reference.reachabilityFence(Cursor.this);
      }
    }

    private RuntimeException fail(RuntimeException cause) {
      failure = cause;
      close();
      return cause;
    }
  }
}
