package quipu.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import quipu.v1.Erasure;
import quipu.v1.Event;
import quipu.v1.ExportSubjectRequest;
import quipu.v1.ExportSubjectResponse;

/** The events that have values sealed for a subject. */
public final class SubjectExport extends Cursor<Event> {
  private final Call<ExportSubjectRequest, ExportSubjectResponse> call;
  private final List<String> streams = new ArrayList<>();
  private final List<Erasure> erasures = new ArrayList<>();

  SubjectExport(Call<ExportSubjectRequest, ExportSubjectResponse> call) {
    super(call::close);
    this.call = call;
  }

  /** Returns the streams of the events that have come so far. */
  public List<String> streams() {
    return List.copyOf(streams);
  }

  /** Returns the subject's erasure, if there was one. Ask after the last event. */
  public Optional<Erasure> erasure() {
    return erasures.stream().findFirst();
  }

  @Override
  List<Event> fetch() {
    ExportSubjectResponse response = call.next();
    if (response == null) {
      return null;
    }
    streams.addAll(response.getStreamsList());
    erasures.addAll(response.getErasuresList());
    return response.getEventsList();
  }

  @Override
  void check(Event event) {
    UpcastException.check(event);
  }
}
