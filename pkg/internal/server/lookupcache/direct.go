package lookupcache

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
)

const (
	// maxDirectReads is how many reads may be in flight. Whoever can create an object can cause a miss.
	maxDirectReads = 16
	// directTimeout includes the wait for one of those places.
	directTimeout = 3 * time.Second
)

// directReader asks the API server for single objects. It remembers no answer, since a
// watch is about to bring an object that exists, and an absent one may be created at any moment.
type directReader struct {
	client  rest.Interface
	metrics *metrics
	places  *semaphore.Weighted
	flights singleflight.Group
}

func newDirectReader(client rest.Interface, metrics *metrics) *directReader {
	return &directReader{client: client, metrics: metrics, places: semaphore.NewWeighted(maxDirectReads)}
}

// answer is the outcome of one read.
type answer struct {
	object []byte
	began  time.Time
}

// get returns nil if there is no such object. Requests that ask at the same time share a read.
func (d *directReader) get(ctx context.Context, s *selection, name objectName) ([]byte, error) {
	if !isAddressable(s.source, name) {
		return nil, errors.New("no object can have such a name or namespace")
	}
	asked := time.Now()
	found, err := d.share(ctx, s, name)
	if err == nil && found.object == nil && found.began.Before(asked) {
		// The object may have been created after that read began, and still before this request.
		found, err = d.share(ctx, s, name)
	}
	return found.object, err
}

// isAddressable keeps a name from leading anywhere but to one object of the namespace that is meant.
func isAddressable(source source, object objectName) bool {
	if object.Name == "" || len(rest.IsValidPathSegmentName(object.Name)) > 0 {
		return false
	}
	if source.namespaced {
		return len(validation.IsDNS1123Label(object.Namespace)) == 0
	}
	return object.Namespace == ""
}

func (d *directReader) share(ctx context.Context, s *selection, name objectName) (answer, error) {
	// Another selection of the same object may keep other fields.
	key := fmt.Sprintf("%p/%s/%s", s, name.Namespace, name.Name)
	flight := d.flights.DoChan(key, func() (any, error) {
		began := time.Now()
		// Other requests may be waiting for this read, so it outlives the one that began it.
		object, err := d.read(context.WithoutCancel(ctx), s, name)
		d.metrics.countRead(object, err)
		return answer{object: object, began: began}, err
	})
	select {
	case <-ctx.Done():
		return answer{}, errNoAnswer
	case result := <-flight:
		return result.Val.(answer), result.Err
	}
}

func (d *directReader) read(ctx context.Context, s *selection, name objectName) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, directTimeout)
	defer cancel()
	if err := d.places.Acquire(ctx, 1); err != nil {
		return nil, errors.New("too many objects are being read from the API server at once")
	}
	defer d.places.Release(1)

	result := s.request(d.client, name.Namespace, metadataOfOne).Name(name.Name).Do(ctx)
	// Raw returns an error too, but only Error decodes the reason that the API server gave.
	err := result.Error()
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, causeOf(err, "get", s.source)
	}
	body, _ := result.Raw()
	object, err := (&pruner{selection: s}).prune(body)
	if err != nil {
		return nil, errMalformed
	}
	return object, nil
}

// isAbsent tells the 404 of an object, which names it, from that of a resource that is not served.
func isAbsent(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details != nil && details.Name != ""
}
