FROM python:3.13-slim
COPY . /src
RUN pip install --no-cache-dir /src && useradd --system parley && install -d -m 700 -o parley /data
USER parley
ENV PARLEY_DATA=/data
VOLUME /data
EXPOSE 8000
CMD ["parley", "serve", "--host", "0.0.0.0"]
