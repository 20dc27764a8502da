package quipu

import (
	"strings"
	"testing"
)

// This only builds the options: no channel is made for these addresses.
func TestATokenGoesInClearOnlyToLoopbackOrWhenAllowed(t *testing.T) {
	s := settings{token: "secret"}
	for _, address := range []string{"localhost:1", "127.0.0.2:1", "[::1]:1"} {
		if _, err := s.dialOptions(address); err != nil {
			t.Error(err)
		}
	}
	if _, err := s.dialOptions("store.invalid:1"); err == nil || !strings.Contains(err.Error(), "in clear") {
		t.Errorf("got %v", err)
	}
	AllowClearToken()(&s)
	if _, err := s.dialOptions("store.invalid:1"); err != nil {
		t.Error(err)
	}
}
