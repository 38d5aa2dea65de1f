# Stand-ins for the images that deploy/ names, for a machine that cannot pull any. `.ci/images` builds them.
# Each has the user, folders and entry point that deploy/compose.yaml counts on in the real one.

FROM scratch AS base
COPY base/ /
ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
CMD ["bash"]

FROM base AS postgres
COPY postgres/ /
COPY postgres.sh /usr/local/bin/docker-entrypoint.sh
ENV PGDATA=/var/lib/postgresql/data
RUN echo postgres:x:999:999::/var/lib/postgresql:/bin/bash >>/etc/passwd \
 && echo postgres:x:999: >>/etc/group \
 && install -d -o postgres -g postgres -m 1777 $PGDATA /var/run/postgresql \
 && ln -s /usr/lib/postgresql/*/bin/* /usr/local/bin/
VOLUME /var/lib/postgresql/data
STOPSIGNAL SIGINT
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]

FROM base AS prometheus
COPY prometheus/usr/bin/prometheus /bin/
RUN install -d -o nobody -g nogroup /prometheus
USER nobody
WORKDIR /prometheus
VOLUME /prometheus
ENTRYPOINT ["/bin/prometheus"]
CMD ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]

FROM base AS sink
COPY sink/ sink.py /
USER 10001
ENTRYPOINT ["python3", "/sink.py"]
