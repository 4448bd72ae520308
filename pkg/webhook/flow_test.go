package webhook

import "testing"

func TestAFlowShowsInTheStartOfAReview(t *testing.T) {
	text := sampleReview(t, "large")
	want := flow{kind: "Deployment", namespace: "shop", maxSize: 256 << 10}
	if got := flowOf(text[:smallBody], len(text)); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
