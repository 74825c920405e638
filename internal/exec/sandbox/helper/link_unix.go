//go:build linux || darwin

package helper

import (
	"encoding/binary"
	"io"

	"golang.org/x/sys/unix"
)

// maxDescriptors is the most that Linux passes in one message.
const maxDescriptors = 253

// lengthSize is that of the number with which each message begins.
const lengthSize = 4

// A Link carries orders and reports, and descriptors with them, over a Unix
// socket. It is also the lifeline: when it closes, the helper kills the tree.
// One goroutine may send while another receives.
type Link struct {
	socket *socket
}

// NewLink takes over a connected stream socket.
func NewLink(fd int) *Link {
	return &Link{&socket{fd: fd, control: make([]byte, unix.CmsgSpace(4*maxDescriptors))}}
}

// Send writes a message, with copies of the descriptors.
func (l *Link) Send(m message, fds ...int) error {
	w := wire{data: make([]byte, lengthSize, 512)}
	m.fields(&w)
	binary.LittleEndian.PutUint32(w.data, uint32(len(w.data)-lengthSize))
	l.socket.outgoing = fds
	_, err := l.socket.Write(w.data)
	return err
}

// Receive reads a message, and returns the descriptors that have arrived.
func (l *Link) Receive(m message) ([]int, error) {
	var length [lengthSize]byte
	if _, err := io.ReadFull(l.socket, length[:]); err != nil {
		return nil, err
	}
	w := wire{data: make([]byte, binary.LittleEndian.Uint32(length[:])), reading: true}
	if _, err := io.ReadFull(l.socket, w.data); err != nil {
		return nil, err
	}
	m.fields(&w)
	fds := l.socket.incoming
	l.socket.incoming = nil
	return fds, w.err
}

// HangUp ends the conversation, and with it any Receive at either end.
func (l *Link) HangUp() { _ = unix.Shutdown(l.socket.fd, unix.SHUT_RDWR) }

// Close releases the socket. No other call may be in progress.
func (l *Link) Close() { _ = unix.Close(l.socket.fd) }

type socket struct {
	fd                 int
	control            []byte
	incoming, outgoing []int
}

func (s *socket) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		var rights []byte
		if len(s.outgoing) > 0 {
			rights = unix.UnixRights(s.outgoing...)
		}
		n, err := unix.SendmsgN(s.fd, p[written:], rights, nil, 0)
		if interrupted(err) {
			continue
		}
		if err != nil {
			return written, err
		}
		s.outgoing = nil
		written += n
	}
	return written, nil
}

func (s *socket) Read(p []byte) (int, error) {
	n, controlLen, _, _, err := unix.Recvmsg(s.fd, p, s.control, receiveFlags)
	for interrupted(err) {
		n, controlLen, _, _, err = unix.Recvmsg(s.fd, p, s.control, receiveFlags)
	}
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	messages, err := unix.ParseSocketControlMessage(s.control[:controlLen])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			unix.CloseOnExec(fd)
		}
		s.incoming = append(s.incoming, fds...)
	}
	return n, err
}
