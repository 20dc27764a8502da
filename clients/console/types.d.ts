// What the server's /api/ pages give: the messages of proto/quipu/v1, as far as the console uses them.

interface Personal {
  subject: string;
  paths: string[];
  metadata_keys: string[];
}

interface StoredEvent {
  stream: string;
  version: number;
  position: number;
  recorded_at: string;
  occurred_at?: string;
  type: string;
  schema_version: number;
  stored_schema_version: number;
  upcast_error: string;
  content_type: string;
  id: string;
  tags: string[];
  metadata: { key: string; value: string }[];
  data?: string;
  data_base64?: string;
  personal: Personal[];
  erased: Personal[];
  withheld: Personal[];
}

interface Group {
  group: string;
  query?: { items: { stream: string; category: string; types: string[]; tags: string[] }[] };
  members: { name: string; joined_at: string; window: number; unanswered: number }[];
  lag_events: number;
  lag_is_estimate: boolean;
  lag_seconds: number;
  parked_count: number;
  held_events: number;
  erasures_pending: number;
  parked: {
    stream: string;
    version: number;
    position: number;
    type: string;
    attempts: number;
    timed_out: boolean;
    parked_at: string;
  }[];
}

interface Responses {
  read: { events: StoredEvent[]; stream_version: number };
  streams: {
    streams: { stream: string; version: number; position: number; recorded_at: string }[];
    next_after: string;
  };
  groups: Group;
  schema: { document: string; revision: number };
}

/** Those that are empty or absent are left out of a URL. */
type Arguments = Record<string, string | number | boolean | string[] | null | undefined>;

type Child = Node | string | false | undefined | Child[];

/** `controls` stay as they are, while `content` is asked for again to keep the view live. */
interface View {
  title: string;
  controls?: Child;
  content(): Promise<Child>;
}

/** JSON with each token as it was written. An array's members have no key. */
interface JsonNode {
  text: string;
  members?: { key?: string; value: JsonNode }[];
}

interface Mark {
  kind: "personal" | "erased" | "withheld";
  subject: string;
}
