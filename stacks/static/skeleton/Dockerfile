FROM node:24-slim
WORKDIR /app
COPY --chown=node . .
ENV HOST=0.0.0.0 PORT=8000
USER node
EXPOSE 8000
HEALTHCHECK CMD node -e "fetch('http://127.0.0.1:$PORT/').then(({ ok }) => process.exit(ok ? 0 : 1))"
CMD ["node", "serve.mjs"]
