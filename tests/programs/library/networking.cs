// Sockets, pipes, HTTP and TLS, all on loopback.
using System;
using System.IO;
using System.IO.Pipes;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static X509Certificate2 MakeCertificate()
    {
        var request = new CertificateRequest("CN=localhost", ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256);
        return request.CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
    }

    static async Task AnswerOnce(TcpListener listener, X509Certificate2 certificate)
    {
        using TcpClient peer = await listener.AcceptTcpClientAsync();
        using var tls = new SslStream(peer.GetStream());
        await tls.AuthenticateAsServerAsync(certificate);
        var reader = new StreamReader(tls);
        string request = await reader.ReadLineAsync();
        while (await reader.ReadLineAsync() != "") { }
        await tls.WriteAsync(Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nContent-Length: {request.Length}\r\n\r\n{request}"));
    }

    static async Task Https()
    {
        using X509Certificate2 certificate = MakeCertificate();
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        Task server = AnswerOnce(listener, certificate);
        var handler = new SocketsHttpHandler { UseProxy = false };
        handler.SslOptions.CertificateChainPolicy = new() { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = X509RevocationMode.NoCheck };
        handler.SslOptions.RemoteCertificateValidationCallback = (_, presented, _, errors) =>
        {
            Console.WriteLine($"{presented.Subject}: {errors}");
            return presented.GetCertHashString() == certificate.Thumbprint;
        };
        using var client = new HttpClient(handler);
        Console.WriteLine(await client.GetStringAsync($"https://{listener.LocalEndpoint}/päth?q=1"));
        await server;
    }

    static async Task Datagrams()
    {
        using var socket = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
        await socket.SendAsync("ping"u8.ToArray(), (IPEndPoint)socket.Client.LocalEndPoint);
        Console.WriteLine(Encoding.ASCII.GetString((await socket.ReceiveAsync()).Buffer));
        try { await socket.ReceiveAsync(new CancellationTokenSource(10).Token); }
        catch (OperationCanceledException) { Console.WriteLine("cancelled"); }
    }

    static async Task Refused()
    {
        using var bound = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        bound.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        try { await new TcpClient().ConnectAsync((IPEndPoint)bound.LocalEndPoint); }
        catch (SocketException error) { Console.WriteLine(error.SocketErrorCode); }
    }

    static async Task Pipes()
    {
        string name = Guid.NewGuid().ToString("N");
        using var server = new NamedPipeServerStream(name);
        using var client = new NamedPipeClientStream(name);
        await Task.WhenAll(server.WaitForConnectionAsync(), client.ConnectAsync());
        client.WriteByte(42);
        Console.WriteLine(server.ReadByte());
    }

    static async Task Main()
    {
        await Https();
        await Datagrams();
        await Refused();
        await Pipes();
    }
}
