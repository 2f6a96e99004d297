# Prints ADDRESS:PORT for each connection in this network namespace that finds nothing listening.
# That takes a raw socket, which Node cannot open.
use Socket;

# A classic BPF filter. It keeps only the kernel's answer to such a connection: RST and ACK, with sequence number 0.
my $filter = pack "(SCCL)*",
  0x30, 0, 0, 33,      # load the TCP flags
  0x15, 0, 3, 0x14,    # drop unless they are RST and ACK
  0x20, 0, 0, 24,      # load the sequence number
  0x15, 0, 1, 0,       # drop unless it is 0
  0x06, 0, 0, 40,      # keep the headers
  0x06, 0, 0, 0;       # drop
my $SO_ATTACH_FILTER = 26;

socket my $packets, AF_INET, SOCK_RAW, Socket::IPPROTO_TCP or die $!;
setsockopt $packets, SOL_SOCKET, $SO_ATTACH_FILTER, pack("S x![P] P", 6, $filter) or die $!;
open my $ready, ">&=", 3 or die $!;
syswrite $ready, "\n";

my ($second, %printed, $watched);
vec($watched, fileno $_, 1) = 1 for $packets, $ready;
while (select(my $readable = $watched, undef, undef, undef) > 0) {
  # Nothing is ever sent this way, so it has closed: the parent is gone, however it died.
  last if vec($readable, fileno $ready, 1);
  sysread $packets, my $packet, 40 or last;
  my ($address, $port) = unpack "x12 a4 x4 n", $packet;
  ($second, %printed) = time if $second != time;
  syswrite STDOUT, inet_ntoa($address) . ":$port\n" unless $printed{"$address$port"}++;
}
